"""Live migration, evacuation and drains between nodes whose drivers are simulated."""

import json
import shutil

import pytest

from skerry.cli.client import until
from skerry.core.errors import DriverError
from tests.cluster.nodes import await_fault, settle_and_audit, slow_down
from tests.compute import factories as servers
from tests.compute.helpers import COMPUTE, HOST
from tests.image.factories import make_image
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = pytest.mark.slow


def server_on(node, *volume_zones, **fields):
    server = servers.make_server(node.admin, availability_zone=f":{node.name}@host1", **fields)
    for zone in volume_zones:
        servers.attach(node.admin, server, volumes.make_volume(node.admin, availability_zone=zone))
    return server


def powers_on(node):
    """Return the power state of each guest that a node has, even while it is down."""
    found = (node.state.path / "guests/host1").glob("*.json")
    return [json.loads(path.read_text())["power"] for path in found]


def connections_of(node):
    return list((node.state.path / "volumes").glob("*/connections/*.json"))


@pytest.mark.settings("cluster.node_timeout=30")  # Neither may count as down while it restarts.
def test_a_migration_outlasts_the_death_of_either_node(pair):
    n1, n2 = pair
    server = server_on(n1, "az1", "az2")
    # Each move names the node that dies, and the call that it dies in.
    for source, target, victim, call in [
        (n1, n2, n1, "compute.migrate"),
        (n2, n1, n1, "compute.finish_incoming"),
        (n1, n2, n2, "network.activate"),
        (n2, n1, n2, "compute.destroy"),
    ]:
        slow_down(victim, call, 60, times=1)
        servers.request_live_migration(n1.admin, server)
        await_fault(victim)
        victim.stop(kill=True)
        assert (powers_on(n1) + powers_on(n2)).count("running") <= 1
        victim.start()
        assert servers.at_rest(n1.admin, server)[HOST] == f"{target.name}@host1"
        until(lambda source=source: not powers_on(source), "the former guest to be deleted")
        assert powers_on(target) == ["running"]
    assert servers.console(n1.admin, server).count("is booting") == 1
    settle_and_audit(pair)


def test_a_guest_runs_on_when_its_destination_goes_down(pair):
    n1, n2 = pair
    server = server_on(n1, "az1")
    slow_down(n2, "compute.finish_incoming", 60, times=1)
    servers.request_live_migration(n1.admin, server)
    await_fault(n2)
    n2.stop(kill=True)
    assert servers.at_rest(n1.admin, server)["status"] == "ACTIVE"
    assert (powers_on(n1), powers_on(n2), connections_of(n1)) == (["running"], ["paused"], [])
    n1.admin.remove(server)
    n2.start()
    until(lambda: not powers_on(n2), "the target to be deleted")
    settle_and_audit(pair)


def test_a_silent_node_is_evacuated_only_on_an_administrators_word(pair):
    n1, n2 = pair
    admin, image = n1.admin, {"imageRef": id_in(make_image(n1.admin))}
    server, bound = (server_on(n2, zone, **image) for zone in ("az1", "az2"))
    deleted, failed, without_image = server_on(n2, **image), server_on(n2, **image), server_on(n2)

    def refused(path):
        return admin.refused(409, "POST", f"{path}/action", "2.68", evacuate={})

    n2.freeze()
    n1.sees(n2="down")
    assert "may still run" in refused(server)
    servers.force_down(admin, "n2@host1")
    assert "cannot be used" in refused(bound)
    assert servers.evacuate(admin, without_image)["status"] == "ACTIVE"
    assert "No node that is up has the data" in admin.messages(id_in(without_image))[0]
    for each in (server, deleted):
        assert servers.evacuate(admin, each)[HOST] == "n1@host1"
    assert (connections_of(n1), servers.migrations(admin, server)[0]["status"]) == ([], "done")
    admin.remove(deleted)
    admin.post("/skerry/v1/faults", call="compute.start", fail=True, times=1)
    view = servers.evacuate(admin, failed)
    assert (view["status"], view[HOST]) == ("ERROR", "n2@host1")

    n2.thaw()
    n1.sees(n2="up")
    assert powers_on(n2).count("running") == 2
    until(lambda: servers.migrations(admin, server)[0]["status"] == "completed", "the clean-up")
    servers.force_down(admin, "n2@host1", False)
    assert servers.take(admin, failed, "reboot", {"type": "HARD"}) == "ACTIVE"
    until(lambda: powers_on(n2) == ["running"] * 3, "the evacuated guests to be deleted")
    settle_and_audit(pair)


def test_a_node_that_was_shut_down_or_removed_needs_no_word(pair):
    n1, n2 = pair
    image = {"imageRef": id_in(make_image(n1.admin))}
    first, second = server_on(n2, "az1", **image), server_on(n2, **image)
    n2.down()
    n1.sees(n2="down")
    assert servers.evacuate(n1.admin, first)[HOST] == "n1@host1"
    n2.start()
    assert powers_on(n2).count("running") == 1
    until(lambda: len(powers_on(n2)) == 1, "the evacuated guest to be deleted")
    settle_and_audit(pair)
    n2.stop(kill=True)
    n1.sees(n2="down")
    n1.run("node", "remove", "n2")
    assert servers.evacuate(n1.admin, second)["status"] == "ACTIVE"
    settle_and_audit([n1])


def test_a_drain_moves_what_it_can_and_says_why_the_rest_stays(pair):
    n1, n2 = pair
    admin, here = n1.admin, {"availability_zone": "az1"}
    admin.put(f"{COMPUTE}/os-services/disable", host="n2@host1", binary="nova-compute")
    admin.put(f"{volumes.API}/os-services/disable", host="n2@alpha")
    running, stopped, suspended = (servers.make_server(admin) for _ in range(3))
    pinned = servers.make_server(admin, **here)
    used, held, spare = (volumes.make_volume(admin) for _ in range(3))
    servers.attach(admin, running, used)
    servers.attach(admin, suspended, volumes.make_volume(admin))
    servers.attach(admin, pinned, held)
    volumes.make_snapshot(admin, spare)
    servers.take(admin, stopped, "os-stop")
    servers.take(admin, suspended, "suspend")
    served = shares.make_share(admin, **shares.isolated(admin), **here)
    plain, export = shares.make_share(admin, **here), shares.export_of(admin, served)
    admin.put(f"{COMPUTE}/os-services/enable", host="n2@host1", binary="nova-compute")
    admin.put(f"{volumes.API}/os-services/enable", host="n2@alpha")

    told = n2.drain("n1")
    for path, fate in {
        running: "has moved to n2@host1",
        stopped: "has moved to n2@host1",
        suspended: "stays. It is suspended",
        pinned: "stays. No valid host was found. Ruled out: is disabled (1); not in zone az1",
        used: "has moved to n2@alpha#pool1",
        spare: "has moved to n2@alpha#pool1",
        held: "stays. Its server stays on the node.",
        plain: "has moved to n2@gamma#pool1. Its clients must mount it again",
    }.items():
        assert fate in [line for line in told.splitlines() if id_in(path) in line][-1], told
    assert "n1 is not empty: 3 of 10" in told
    assert [admin.get(each)["status"] for each in (running, stopped)] == ["ACTIVE", "SHUTOFF"]
    assert (admin.get(served)["host"], shares.export_of(admin, served)) == (
        "n2@alpha#pool1",
        export,
    )
    admin.refused(400, "POST", f"{running}/action", "2.30", **servers.live_migration("n1@host1"))
    settle_and_audit(pair)

    # The drain is the node's own work, so it needs no client and outlasts a crash.
    servers.take(admin, suspended, "resume")
    slow_down(n1, "compute.migrate", 60, times=1)
    n2.admin.put("/skerry/v1/nodes/n1/drain", drain={"any_zone": True})
    await_fault(n1)
    n1.stop(kill=True)
    n1.start()
    until(lambda: admin.get("/skerry/v1/nodes/n1/drain")["state"] == "finished", "the drain")
    assert "n1 has no servers, volumes or shares left." in n2.run("node", "drain", "n1")
    assert powers_on(n1) == []
    settle_and_audit(pair)

    n1.run("node", "undrain", "n1")
    assert servers.live_migrate(admin, running)[HOST] == "n1@host1"
    volumes.make_volume(admin, **here)
    shares.make_share(admin, **here)
    with pytest.raises(DriverError, match="no node 'n3'"):
        n1.run("node", "drain", "n3")


def test_a_server_may_start_while_its_volume_is_copied_to_another_node(pair):
    n1, n2 = pair
    admin, server = n1.admin, server_on(n1)
    admin.put(f"{COMPUTE}/os-services/disable", host="n2@host1", binary="nova-compute")
    servers.attach(admin, server, volume := volumes.make_volume(admin, availability_zone="az1"))
    servers.take(admin, server, "os-stop")
    slow_down(n2, "volume.copy_in", 5, times=1)
    admin.put("/skerry/v1/nodes/n1/drain", drain={"any_zone": True})
    await_fault(n2)
    assert servers.take(admin, server, "os-start") == "ACTIVE"
    assert admin.wait(volume, "in-use")["os-vol-host-attr:host"].startswith("n2@")
    assert len(connections_of(n2)) == 1
    settle_and_audit(pair)


def test_no_volume_is_copied_onto_itself_where_two_nodes_have_one_directory(pair):
    n1, n2 = pair
    volume = volumes.make_volume(n1.admin, availability_zone="az1")
    own, other = (node.state.path / "volumes/alpha/disks" for node in pair)
    shutil.rmtree(other, ignore_errors=True)
    other.parent.mkdir(parents=True, exist_ok=True)
    other.symlink_to(own)
    assert "already has a disk with the volume's id" in n2.drain("n1", "--any-zone")
    assert n1.admin.get(volume)["status"] == "available"
    other.unlink()
    settle_and_audit(pair)


def test_a_guest_that_has_arrived_is_not_given_up_for_its_latest_connections(pair):
    n1, n2 = pair
    server = server_on(n1)
    slow_down(n1, "compute.migrate", 600, times=1)
    servers.request_live_migration(n1.admin, server)
    await_fault(n1)
    n2.admin.post("/skerry/v1/faults", call="network.add_flows", fail=True, times=1)
    n1.admin.clear_faults()
    assert servers.at_rest(n1.admin, server)[HOST] == "n2@host1"
    await_fault(n2)


@pytest.mark.settings("cluster.node_timeout=30")
def test_a_drain_moves_a_server_and_its_shares_in_one_commit(pair):
    n1, n2 = pair
    admin, here, drain = n2.admin, {"availability_zone": "az1"}, "/skerry/v1/nodes/n1/drain"
    isolated, server = shares.isolated(admin), server_on(n1, "az1")
    plain, served, neighbour = (
        shares.make_share(admin, **fields, **here) for fields in ({}, isolated, isolated)
    )
    servers.attach_shares(admin, server, plain, served)

    def nodes():
        hosts = (admin.get(server)[HOST], *(admin.get(each)["host"] for each in (plain, served)))
        return {host.partition("@")[0] for host in hosts}

    # Its node dies in the guest's pause, after the shares' last copies.
    slow_down(n2, "compute.provide_shares", 60, times=1)
    admin.put(drain, drain={"any_zone": True})
    await_fault(n2)
    n1.stop(kill=True)
    admin.clear_faults()
    n1.start()
    until(lambda: admin.get(drain)["state"] == "finished", "the drain")
    settle_and_audit(pair)
    assert "was interrupted" in admin.get(drain)["moves"][0]["detail"]
    assert (nodes(), powers_on(n1), powers_on(n2)) == ({"n1"}, ["running"], [])

    told = n2.drain("n1", "--any-zone")
    assert f"has moved to n2@host1. Its shares went with it: {id_in(plain)}, " in told, told
    assert "n1 has no servers, volumes or shares left." in told, told
    assert (nodes(), admin.get(neighbour)["host"][:2], powers_on(n2)) == ({"n2"}, "n2", ["running"])
    assert servers.console(admin, server).count("is booting") == 2
    settle_and_audit(pair)
