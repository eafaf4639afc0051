"""Three machines on real drivers."""

import hashlib
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from skerry.cli.client import Refused, until
from skerry.core.errors import DriverError, Unavailable
from tests.cluster.nodes import settle_and_audit
from tests.compute import factories as servers
from tests.image.factories import make_image
from tests.network import factories as networks
from tests.share import factories as shares
from tests.share.guest_writer import GuestWriter
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = [
    pytest.mark.root,
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.settings("share.replica_sync_seconds=3", "share.replica_max_lag_seconds=600"),
]

# At each boot it lists the marks on the root disk and on the volume, and adds one to each.
# It also uses the metadata service and the resolver of whichever node it is on.
MARKER = """
exec >/dev/console 2>&1
echo x >>/marks; echo "ROOT $(wc -l </marks)"
ip route add 169.254.169.252/30 dev eth0
zone=$(wget -qO- http://169.254.169.254/latest/meta-data/placement/availability-zone)
until nslookup guest.skerry.internal 169.254.169.253 | grep -q ' 10.0.0.2'; do sleep 0.5; done
echo "BOOT $(wc -l </marks) IN $zone"
count=$(head -c 1 /dev/vdb | tr -d '\\0'); count=$((${count:-0} + 1))
printf $count | dd of=/dev/vdb conv=fsync 2>/dev/null && echo "VOLUME $count"
"""
SERVE = "import socket; s = socket.create_server(('', 80)); s.accept()[0].sendall(bytes(10**6))"


def files_of(node, replica):
    return node.subvolume_of(id_in(replica))


def promote(node, replica):
    node.admin.act(replica, "promote")
    assert node.demo.wait(replica, "available")["replica_state"] == "active"


def read_by_nfs(node, network_id, export, name):
    url = f"nfs://{export.replace(':', '')}/{name}?version=4"
    return node.run("net", "exec", network_id, "--", "nfs-cat", url)


def await_in_sync(node, replica):
    until(lambda: node.demo.get(replica)["replica_state"] == "in_sync", "the replica to catch up")


@contextmanager
def under_load(three_nodes):
    """Yield the paths of what has been acknowledged, while it grows."""
    acknowledged, stopping = [], threading.Event()
    users = [node.demo for node in three_nodes]

    def work(chance):
        while not stopping.wait(0.5) and len(acknowledged) < 400:
            request = chance.choice([volumes.request_volume] * 3 + [shares.request_share])
            with suppress(Unavailable, Refused):
                zone = chance.choice(three_nodes).zone
                acknowledged.append(request(chance.choice(users), availability_zone=zone))

    with ThreadPoolExecutor(2) as threads:
        workers = [threads.submit(work, random.Random(seed)) for seed in range(2)]
        try:
            yield acknowledged
        finally:
            stopping.set()
    for worker in workers:
        worker.result()


@pytest.mark.settings("volume.quota.volumes=-1", "share.quota.shares=-1")
def test_a_share_outlives_the_loss_of_a_node(three_nodes, guest_image):
    n1, n2, n3 = three_nodes
    user, subnet = n1.demo, networks.make_subnet(n1.demo)
    network_id = subnet["network_id"]
    share = shares.make_replicated(n1, **shares.isolated(user, subnet), availability_zone="az2")
    shares.allow(user, share, subnet["cidr"])
    on_n2, on_n3 = (
        shares.active_replica(user, share),
        shares.make_replica(user, share, availability_zone="az3"),
    )

    # A guest on the first node writes to the second, which replicates to the third.
    writer = GuestWriter(
        user, guest_image, network_id, shares.export_of(user, share), availability_zone="az1"
    )
    writer.verify(files_of(n2, on_n2))
    written = writer.checksums()
    later = files_of(n3, on_n3) / f"block{len(written) + 1}"
    until(later.exists, "the replica to have the guest's writes")

    # The second dies, and the third takes over.
    n2.power_off()
    promote(n1, on_n3)
    for number, checksum in written:
        data = (files_of(n3, on_n3) / f"block{number}").read_bytes()
        assert hashlib.md5(data).hexdigest() == checksum
    user.remove(writer.server)
    writer = GuestWriter(
        user, guest_image, network_id, shares.export_of(user, share), availability_zone="az1"
    )
    n2.power_on()
    n2.start()
    await_in_sync(n1, on_n2)
    writer.verify(files_of(n3, on_n3))
    user.remove(writer.server)

    # The third is cut off, and goes on taking writes after the second has taken over.
    earlier = {each["id"] for each in user.get(shares.SNAPSHOTS)}
    cut_export = shares.export_of(user, share)
    with n3.cut_off():
        n1.sees(n3="down")
        promote(n1, on_n2)
        (files_of(n3, on_n3) / "unsent").write_text("kept")
    await_in_sync(n1, on_n3)
    (rescued,) = [each for each in user.get(shares.SNAPSHOTS) if each["id"] not in earlier]
    assert rescued["name"] == "unsent-writes"
    assert any(rescued["id"] in text for text in user.messages(id_in(share)))
    assert not (files_of(n3, on_n3) / "unsent").exists()
    url = f"nfs://{cut_export.replace(':', '')}/late?version=4"
    with pytest.raises(DriverError, match=r"ROFS|ACCESS"):
        n1.run("net", "exec", network_id, "--", "nfs-cp", "/etc/passwd", url)
    network = {"share_network_id": user.get(share)["share_network_id"]}
    clone = shares.make_share(user, snapshot_id=rescued["id"], availability_zone="az1", **network)
    shares.allow(user, clone, subnet["cidr"])
    assert read_by_nfs(n3, network_id, shares.export_of(user, clone), "unsent") == "kept"

    # Each node is restarted under load, and the guest notices nothing.
    writer = GuestWriter(
        user, guest_image, network_id, shares.export_of(user, share), availability_zone="az1"
    )
    with under_load(three_nodes) as acknowledged:
        for node, kill in zip(three_nodes, (False, True, False), strict=True):
            wanted = len(acknowledged) + 5
            until(lambda wanted=wanted: len(acknowledged) >= wanted, "more requests")
            node.stop(kill=kill)
            node.start()
    for path in acknowledged:
        user.wait(path, "available")
    writer.verify(files_of(n2, on_n2))
    user.remove(writer.server)
    settle_and_audit(three_nodes)


@pytest.mark.extended
def test_disks_and_images_cross_nodes(three_nodes, guest_image):
    n1, n2, n3 = three_nodes
    user, image = n1.demo, make_image(n3.demo, guest_image.read_bytes())
    n1.admin.put("/compute/v2.1/os-services/disable", host="n3@host1", binary="nova-compute")
    volume = volumes.make_volume(user, availability_zone="az3")
    mapping = {"source_type": "volume", "destination_type": "volume", "uuid": id_in(volume)}
    server = servers.make_server(
        user, MARKER, imageRef=id_in(image), block_device_mapping_v2=[mapping]
    )

    def has_booted(times):
        told = servers.await_console(user, server, f"VOLUME {times}")
        assert f"ROOT {times}" in told
        servers.await_console(
            user, server, "GUEST-READY", after=servers.console(user, server).rindex("VOLUME")
        )
        zone = user.get(server)["OS-EXT-AZ:availability_zone"]
        assert f"BOOT {times} IN {zone}" in told
        return zone

    first = has_booted(1)
    assert servers.take(n2.admin, server, "migrate") == "VERIFY_RESIZE"
    assert {has_booted(2), first} == {"az1", "az2"}
    assert servers.take(user, server, "confirmResize") == "ACTIVE"
    snapshot = volumes.make_snapshot(user, volume, force=True)
    settle_and_audit(three_nodes)

    last = n1.admin.get(server)["OS-EXT-SRV-ATTR:host"]
    assert servers.take(user, server, "shelve") == "SHELVED_OFFLOADED"
    n1.admin.put("/compute/v2.1/os-services/disable", host=last, binary="nova-compute")
    assert servers.take(user, server, "unshelve") == "ACTIVE"
    assert has_booted(3) == first

    servers.attach(user, server, spare := volumes.make_volume(user, snapshot_id=id_in(snapshot)))
    user.request("DELETE", f"{server}/os-volume_attachments/{id_in(spare)}")
    user.wait(spare, "available")
    user.remove(server)
    user.remove(image)
    settle_and_audit(three_nodes)


@pytest.mark.parametrize("by_host", [False, True])
def test_a_share_migrates_to_another_node(three_nodes, by_host):
    n1, n2, _ = three_nodes
    user = n1.demo
    share = shares.make_share(user, availability_zone="az1")
    shares.allow(user, share, "0.0.0.0/0")

    def files_on(node):
        (instance,) = n1.admin.get(f"{share}/instances")
        return node.subvolume_of(instance["id"])

    (files_on(n1) / "data").write_text(data := os.urandom(2**20).hex())
    (files_on(n1) / "data").chmod(0o604)
    os.setxattr(files_on(n1) / "data", "user.colour", b"red")
    (files_on(n1) / "link").symlink_to("data")
    wanted = shares.migration_to("n2@gamma#pool1", force_host_assisted_migration=by_host)
    n1.admin.http.headers["X-OpenStack-Manila-API-Experimental"] = "True"
    n1.admin.act(share, "migration_start", wanted)
    done = ("data_copying_completed", "migration_driver_phase1_done")
    until(lambda: user.get(share)["task_state"] in done, "the data to be copied")
    n1.admin.act(share, "migration_complete")
    assert user.wait(share, "available")["task_state"] == "migration_success"
    settle_and_audit(three_nodes)
    assert read_by_nfs(n1, "public", shares.export_of(user, share), "data") == data
    assert (files_on(n2) / "link").stat().st_mode & 0o777 == 0o604
    assert os.getxattr(files_on(n2) / "data", "user.colour") == b"red"


@pytest.mark.extended
def test_a_share_server_migrates_between_nodes_that_are_killed(three_nodes, guest_image):
    """A guest on the third node writes throughout, and keeps a file open."""
    n1, n2, n3 = three_nodes
    user, admin, subnet = n3.demo, n3.admin, networks.make_subnet(n3.demo)
    share = shares.make_share(user, **shares.isolated(user, subnet), availability_zone="az1")
    shares.allow(user, share, subnet["cidr"])
    shares.make_snapshot(user, share)
    export = shares.export_of(user, share)
    writer = GuestWriter(user, guest_image, subnet["network_id"], export, availability_zone="az3")

    def is_on(node, pattern):
        return lambda: list(node.state_seen_from_outside.glob(f"shares/alpha/servers/*/{pattern}"))

    def is_stopped(node):
        return lambda: not is_on(node, "disks/*")()

    # Each move names the node to kill, and the moment: the source has stopped, or the trial runs.
    for target, victim, moment in [
        (n2, None, None),
        (n1, n2, is_stopped(n2)),
        (n2, n1, is_on(n2, "disks/*")),
        (n1, n1, is_on(n1, "disks/*")),
    ]:
        server = shares.server_of(admin, share)
        shares.copy_server(admin, server, f"{target.name}@alpha", nondisruptive=True)
        admin.act(server, "migration_complete")
        if victim:
            until(moment, "the moment to kill a node")
            victim.stop(kill=True)
            victim.start()
        host = admin.wait(share, "available")["host"]
        holder = next(node for node in (n1, n2) if host == f"{node.name}@alpha#pool1")
        if holder is not target:  # A destination that is slow to restart counts as down.
            assert victim is target
            assert admin.messages(id_in(server)) == [f"The node {target.name} is down."]
        settle_and_audit(three_nodes)
        writer.verify(holder.subvolume_of(admin.get(f"{share}/instances")[0]["id"]))
    assert (shares.export_of(user, share), len(admin.get(shares.SHARE_SERVERS))) == (export, 1)


def test_routers_and_security_groups_span_nodes(three_nodes):
    n1, n2, n3 = three_nodes
    user = n2.demo
    left, right = networks.make_subnet(user), networks.make_subnet(user, "10.0.1.0/24")
    twin = networks.make_subnet(user)  # It has the same addresses as the first, and stays apart.
    networks.make_router(user, left, right)
    group = networks.make_group(user)
    networks.allow(user, group, "tcp", 80, 80, remote_group_id=group["id"])
    members = {"security_groups": [group["id"]]}
    target, friend = (networks.make_port(user, each, **members) for each in (left, right))
    address = target["fixed_ips"][0]["ip_address"]
    fetch = f"""
import socket, time
for _ in range(int(__import__("sys").argv[1])):
    try:
        print(len(socket.create_connection(("{address}", 80), 1).makefile("rb").read()))
        break
    except OSError:
        time.sleep(0.5)
"""

    def run_as(node, port, *arguments):
        python = ("python3", "-c", *arguments)
        return node.run("net", "exec", port["network_id"], "--port", port["id"], "--", *python)

    with ThreadPoolExecutor(1) as thread:
        serving = thread.submit(run_as, n2, target, SERVE)
        until(lambda: user.get(f"{networks.PORTS}/{target['id']}")["device_id"], "the server")
        try:
            assert run_as(n3, networks.make_port(user, right), fetch, "3") == ""
            assert (
                run_as(
                    n3,
                    networks.make_port(
                        user, twin, **members, fixed_ips=[{"ip_address": "10.0.0.99"}]
                    ),
                    fetch,
                    "3",
                )
                == ""
            )
            assert run_as(n3, friend, fetch, "60") == "1000000\n"
        except BaseException:
            n2.power_off()
            raise
        serving.result()
    settle_and_audit([n1, n2, n3])


@pytest.mark.extended
def test_a_guest_decrypts_another_nodes_volume(three_nodes, guest_image):
    n1, _, _ = three_nodes
    user, image = n1.demo, make_image(n1.demo, guest_image.read_bytes())
    name = volumes.encrypted_type(n1)
    volume = volumes.make_volume(
        user, imageRef=id_in(image), volume_type=name, availability_zone="az3"
    )
    root = {"source_type": "volume", "boot_index": 0, "uuid": id_in(volume)}
    script = "echo x >>/marks; sync; echo ROOT $(wc -l </marks) >/dev/console"
    placed = {"block_device_mapping_v2": [root], "availability_zone": "az1"}
    servers.await_console(user, server := servers.make_server(user, script, **placed), "ROOT 1")
    backup = volumes.make_backup(user, volume, force=True)
    servers.take(user, server, "reboot", {"type": "HARD"})
    servers.await_console(user, server, "ROOT 2")
    user.remove(server)
    volumes.restore(user, backup, volume)
    servers.await_console(user, server := servers.make_server(user, script, **placed), "ROOT 2")
    user.remove(server)
    settle_and_audit(three_nodes)
