"""Guests that move between two machines on real drivers, while they write and hold connections."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from skerry.cli.client import until
from skerry.host import programs
from tests.cluster import machines
from tests.cluster.nodes import settle_and_audit, start_together
from tests.compute import factories as servers
from tests.compute.drivers.rig import COUNTER, assert_counts_on, needs_migrating_virtiofs
from tests.compute.helpers import HOST
from tests.image.factories import make_image
from tests.network import factories as networks
from tests.share import factories as shares
from tests.share.guest_writer import AttachedWriter, GuestWriter
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = [pytest.mark.root, pytest.mark.slow, pytest.mark.timeout(1500)]

on_each_driver = pytest.mark.parametrize(
    "driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)]
)

# The guest opens this connection and then only listens, so its firewall lets the next line in only
# if the connection has moved with it. Its MAC address must have been announced, too.
LISTENER = "(until sleep 3600 | nc {address} 80; do sleep 1; done) >/dev/console 2>&1 &\n"
SPEAKER = """
import os, socket, sys, time
listener = socket.create_server(("", 80))
listener.settimeout(300)
guest = listener.accept()[0]
guest.sendall(b"HEARD BEFORE\\n")
while not os.path.exists(sys.argv[1]):
    time.sleep(0.1)
guest.sendall(b"HEARD AFTER\\n")
while os.path.exists(sys.argv[1]):
    time.sleep(0.1)
"""


@pytest.fixture
def two_nodes(tmp_path, settings, driver):
    chosen = [f"compute.hosts.host1.driver={driver}", "cluster.node_timeout=20"]
    with machines.on_a_lan(tmp_path, 2, [*settings, *chosen]) as two:
        start_together(two)
        yield two


@contextmanager
def speaking(node, port, signal):
    """Serve `LISTENER` as a host on its network. It speaks again once `signal` exists."""
    command = ("net", "exec", port["network_id"], "--port", port["id"], "--", "python3", "-c")
    with ThreadPoolExecutor(1) as thread:
        speaker = thread.submit(node.run, *command, SPEAKER, str(signal))
        try:
            yield
        except BaseException:
            node.power_off()
            raise
        signal.unlink()
        speaker.result()


def as_disks(*paths):
    mappings = [{"source_type": "volume", "uuid": id_in(path)} for path in paths]
    return {"block_device_mapping_v2": mappings}


def counter_on(node, image, *disks):
    fields = {
        "imageRef": id_in(image),
        "availability_zone": f":{node.name}@host1",
        **as_disks(*disks),
    }
    servers.await_console(
        node.admin, path := servers.make_server(node.admin, COUNTER, **fields), "COUNT"
    )
    return path


def files_of(node, share):
    return node.subvolume_of(node.admin.get(f"{share}/instances")[0]["id"])


def qemu_count(node):
    return len(node.execute("pgrep", "--exact", "qemu-system-x86", accept=(0, 1)).split())


def assert_drained_whole(two_nodes, start_writer, subnet, share, signal):
    """Drain n1 under a guest that writes and holds a connection, and then switch n1 off."""
    n1, n2 = two_nodes
    peer = networks.make_port(admin := n2.admin, subnet, port_security_enabled=False)
    with speaking(n2, peer, signal):
        listener = LISTENER.format(address=peer["fixed_ips"][0]["ip_address"])
        writer = start_writer(script=COUNTER + listener)
        servers.await_console(admin, writer.server, "HEARD BEFORE")
        told = n2.drain("n1", "--any-zone")
        assert "n1 has no servers, volumes or shares left." in told, told
        settle_and_audit(two_nodes)
        n1.power_off()
        signal.touch()
        servers.await_console(admin, writer.server, "HEARD AFTER")
    assert_counts_on(lambda: servers.console(admin, writer.server))
    writer.verify(files_of(n2, share))


@on_each_driver
def test_a_drained_guest_loses_no_write_and_no_connection(two_nodes, guest_image, tmp_path):
    n1, n2 = two_nodes
    admin, subnet, here = n2.admin, networks.make_subnet(n2.admin), {"availability_zone": "az1"}
    share = shares.make_share(admin, **shares.isolated(admin, subnet), **here)
    shares.allow(admin, share, subnet["cidr"])
    plain, far = (
        volumes.make_volume(admin, **here),
        volumes.make_volume(admin, availability_zone="az2"),
    )
    secret = volumes.make_volume(admin, volume_type=volumes.encrypted_type(n1), **here)
    volumes.make_snapshot(admin, plain)
    export, fields = shares.export_of(admin, share), as_disks(plain, far, secret) | here
    writer = partial(GuestWriter, admin, guest_image, subnet["network_id"], export, **fields)
    assert_drained_whole(two_nodes, writer, subnet, share, tmp_path / "speak")


@pytest.mark.parametrize("driver", ["qemu"])
@pytest.mark.extended
@needs_migrating_virtiofs
def test_a_drained_guest_takes_its_attached_share_along(two_nodes, guest_image, tmp_path):
    _, n2 = two_nodes
    admin, subnet, here = n2.admin, networks.make_subnet(n2.admin), {"availability_zone": "az1"}
    share, volume = shares.make_share(admin, **here), volumes.make_volume(admin, **here)
    shares.make_snapshot(admin, share)
    fields = as_disks(volume) | here
    writer = partial(AttachedWriter, admin, guest_image, subnet["network_id"], share, **fields)
    assert_drained_whole(two_nodes, writer, subnet, share, tmp_path / "speak")


@pytest.mark.parametrize("driver", ["qemu"])
@pytest.mark.extended
@needs_migrating_virtiofs
def test_an_attached_share_loses_nothing_when_skerry_is_killed(two_nodes, guest_image):
    n1, n2 = two_nodes
    admin, subnet, here = n2.admin, networks.make_subnet(n2.admin), {"availability_zone": "az1"}
    share = shares.make_share(admin, **shares.isolated(admin, subnet), **here)
    writer = AttachedWriter(admin, guest_image, subnet["network_id"], share, **here)
    drain = "/skerry/v1/nodes/n1/drain"

    def has_last_copy():
        return any(n2.state_seen_from_outside.glob("shares/*/servers/*/disks/*/shares/share-*"))

    for victim in two_nodes:  # Each dies in the guest's pause.
        admin.put(drain, drain={"any_zone": True})
        programs.wait_for(has_last_copy, "the share's last copy", 300)
        victim.stop(kill=True)
        victim.start()
        until(lambda: admin.get(drain)["state"] == "finished", "the drain", timeout=300)
        settle_and_audit(two_nodes)
        assert admin.get(writer.server)[HOST] == "n1@host1"
        writer.verify(files_of(n1, share))
    assert "n1 has no servers, volumes or shares left." in (told := n2.drain("n1", "--any-zone")), (
        told
    )
    writer.verify(files_of(n2, share))
    settle_and_audit(two_nodes)


@on_each_driver
@pytest.mark.extended
@pytest.mark.settings("compute.live_migration.bandwidth=15")
def test_a_migration_loses_nothing_when_skerry_is_killed(two_nodes, guest_image):
    n1, n2 = two_nodes
    disks = (volumes.make_volume(n1.admin, availability_zone=zone) for zone in ("az1", "az2"))
    server = counter_on(n1, make_image(n1.admin, guest_image.read_bytes()), *disks)

    def is_sending():
        return servers.running_migration(n2.admin, server)

    def has_switched():
        return servers.migrations(n2.admin, server)[0]["status"] in ("post-migrating", "completed")

    for moment, end in itertools.product((is_sending, has_switched), ("source", "dest")):
        servers.request_live_migration(n2.admin, server)
        until(moment, "the moment to kill a node")
        host = servers.migrations(n2.admin, server)[0][f"{end}_compute"]
        victim = n1 if host == "n1@host1" else n2
        victim.stop(kill=True)
        victim.start()
        assert servers.at_rest(n2.admin, server)["status"] == "ACTIVE"
        assert_counts_on(lambda: servers.console(n2.admin, server))
        until(lambda: qemu_count(n1) + qemu_count(n2) == 1, "the other guest to be deleted")
        settle_and_audit(two_nodes)
    assert servers.migrations(n2.admin, server)[0]["status"] == "completed"


@pytest.mark.parametrize("driver", ["qemu"])
@pytest.mark.extended
def test_an_evacuated_guest_that_runs_on_reaches_no_volume(two_nodes, guest_image):
    """The administrator is wrong that its machine is off. Only Skerry has died there."""
    n1, n2 = two_nodes
    admin = n1.admin
    image = make_image(admin, guest_image.read_bytes())
    server = counter_on(n2, image, volumes.make_volume(admin, availability_zone="az1"))
    n2.stop(kill=True)
    n1.sees(n2="down")
    servers.force_down(admin, "n2@host1")
    assert servers.evacuate(admin, server)[HOST] == "n2@host1"
    assert "still answers" in admin.messages(id_in(server))[0]
    settle_and_audit([n1])
    with n2.cut_off():
        assert servers.evacuate(admin, server)[HOST] == "n1@host1"
    assert_counts_on(lambda: servers.console(admin, server))
    assert n2.address not in n1.execute("nft", "list", "ruleset")
    assert qemu_count(n2) == 1
    n2.start()
    assert qemu_count(n2) == 0
    assert_counts_on(lambda: servers.console(admin, server))
    until(lambda: servers.migrations(admin, server)[0]["status"] == "completed", "the clean-up")
    settle_and_audit(two_nodes)
