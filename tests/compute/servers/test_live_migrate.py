"""Live migration, on simulated drivers."""

import pytest

from skerry.cli.client import until
from skerry.compute.drivers.devices import Cpu
from skerry.compute.drivers.protocol import Power
from skerry.compute.operations import arrive_operation, live_migrate_operation
from tests.compute.factories import (
    actions,
    at_rest,
    attach,
    console,
    live_migrate,
    live_migration,
    make_server,
    migrations,
    request_live_migration,
    root_volume,
    running_migration,
    take,
)
from tests.compute.helpers import COMPUTE, HOST, guest_inventory
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.factories import make_volume, request_snapshot

slowly = pytest.mark.settings("compute.live_migration.bandwidth=1")


def on_host1(cloud, **fields):
    return make_server(cloud.admin, availability_zone=":host1", **fields)


def only_on(host):
    return [(host, "guest files"), (host, "guest process")]


def powers(cloud):
    hosts = cloud.node.compute.hosts.values()
    found = {(h.name, item.owner_id): h.driver for h in hosts for item in h.driver.inventory()}
    return {host: driver.power(guest_id) for (host, guest_id), driver in found.items()}


@pytest.mark.parametrize(("before", "status"), [([], "ACTIVE"), (["pause"], "PAUSED")])
def test_a_server_keeps_its_state_its_addresses_and_its_console(cloud, before, status):
    attach(cloud.admin, server := on_host1(cloud), make_volume(cloud.admin))
    for action in before:
        take(cloud.admin, server, action)
    source, printed = cloud.admin.get(server), console(cloud.admin, server)
    moved = live_migrate(cloud.admin, server)
    assert (moved["status"], moved[HOST]) == (status, "host2")
    assert moved["OS-EXT-AZ:availability_zone"] == "az2"
    assert moved["addresses"] == source["addresses"]
    assert console(cloud.admin, server) == printed
    assert powers(cloud) == {"host2": Power.RUNNING if status == "ACTIVE" else Power.PAUSED}
    (migration,) = migrations(cloud.admin, server)
    assert (migration["status"], migration["migration_type"]) == ("completed", "live-migration")
    assert (migration["source_compute"], migration["dest_compute"]) == ("host1", "host2")
    assert actions(cloud.admin, server)[0]["action"] == "live-migration"
    assert live_migrate(cloud.admin, server, "host1")[HOST] == "host1"


@pytest.mark.parametrize(
    ("version", "fields", "told"),
    [
        ("2.1", {"block_migration": True}, "disk_over_commit"),
        ("2.24", {"disk_over_commit": False}, "true or false, not 'auto'"),
        ("2.25", {"disk_over_commit": True}, "removed in API version 2.25"),
        ("2.25", {"block_migration": False}, "has local disks"),
        ("2.29", {"host": "host2", "force": True}, "needs API version 2.30"),
        ("2.30", {"force": True}, "'force' needs a 'host'"),
        ("2.33", {"host": "host1"}, "is where the server is"),
        ("2.68", {"host": "host2", "force": True}, "removed in API version 2.68"),
        ("2.68", {"host": "nowhere"}, "no compute host"),
        ("2.68", {"colour": "red"}, "colour"),
    ],
)
def test_a_bad_request_is_refused(cloud, version, fields, told):
    server, body = on_host1(cloud), live_migration(**fields)
    assert told in cloud.admin.refused(400, "POST", f"{server}/action", version, **body)
    assert migrations(cloud.admin, server) == []


def test_a_server_with_no_local_disk_needs_no_block_migration(cloud):
    server = on_host1(cloud, block_device_mapping_v2=[root_volume(cloud.admin)])
    assert live_migrate(cloud.admin, server, block_migration=False)[HOST] == "host2"


def test_only_a_forced_host_escapes_the_scheduler(cloud):
    server, body = make_server(cloud.demo, availability_zone="az1"), live_migration("host2")
    assert "not in zone" in cloud.admin.refused(400, "POST", f"{server}/action", "2.30", **body)
    assert live_migrate(cloud.admin, server, "host2", version="2.29")[HOST] == "host2"
    cloud.admin.put(f"{COMPUTE}/os-services/disable", host="host1", binary="nova-compute")
    assert live_migrate(cloud.admin, server, "host1", version="2.67", force=True)[HOST] == "host1"


def test_from_2_34_finding_no_host_is_told_afterwards(cloud):
    server = make_server(cloud.demo, availability_zone="az1")
    assert live_migrate(cloud.admin, server, version="2.34")["status"] == "ACTIVE"
    (migration,) = migrations(cloud.admin, server)
    assert (migration["status"], migration["dest_compute"]) == ("error", None)
    assert "No valid host" in actions(cloud.admin, server)[0]["message"]
    assert "not in zone az1" in cloud.demo.messages(id_in(server))[0]


@pytest.mark.parametrize(
    ("other", "told"),
    [(Cpu("kvm", "Intel", ["sse"]), "lacks avx"), (Cpu("tcg"), "another kind of processor")],
)
def test_the_destination_must_have_the_same_processor(cloud, monkeypatch, other, told):
    server = on_host1(cloud)
    for name, cpu in {"host1": Cpu("kvm", "Intel", ["avx", "sse"]), "host2": other}.items():
        host = cloud.node.compute.hosts[name]
        monkeypatch.setattr(host.driver, "features", host.features._replace(cpu=cpu)._replace)
        host.stats.refresh(10)
    assert told in cloud.admin.refused(400, "POST", f"{server}/action", "2.30", **live_migration())


@pytest.mark.parametrize("action", ["os-stop", "suspend", "rescue"])
def test_only_a_live_guest_migrates(cloud, action):
    take(cloud.admin, server := on_host1(cloud), action)
    cloud.admin.refused(409, "POST", f"{server}/action", "2.68", **live_migration())


@slowly
def test_a_migration_shows_its_progress_and_can_be_aborted(cloud):
    request_live_migration(cloud.admin, server := on_host1(cloud))
    path = running_migration(cloud.admin, server)
    view, shown = cloud.admin.get(server), cloud.admin.send("GET", path, "2.80").json()["migration"]
    assert (view["status"], view["OS-EXT-STS:task_state"]) == ("MIGRATING", "migrating")
    assert (shown["status"], shown["project_id"]) == ("running", cloud.admin.project_id)
    parts = shown["memory_processed_bytes"] + shown["memory_remaining_bytes"]
    assert parts == shown["memory_total_bytes"] > 0
    assert migrations(cloud.admin, server)[0]["links"][0]["href"].endswith(path)
    for action, body in (live_migration() | {"os-resetState": {"state": "error"}}).items():
        cloud.admin.refused(409, "POST", f"{server}/action", "2.68", **{action: body})
    cloud.admin.refused(404, "DELETE", f"{server}/migrations/1", "2.24")
    cloud.admin.refused(400, "POST", f"{server}/migrations/1/action", "2.22", force_complete=None)

    assert cloud.admin.send("DELETE", path, "2.24").status_code == 202
    assert at_rest(cloud.admin, server)["status"] == "ACTIVE"
    assert guest_inventory(cloud) == only_on("host1")
    assert migrations(cloud.admin, server)[0]["status"] == "cancelled"
    assert actions(cloud.admin, server)[0]["action"] == "live_migration_cancel"
    cloud.admin.refused(404, "GET", path, "2.23")
    cloud.admin.refused(409, "DELETE", path, "2.24")


@slowly
def test_a_migration_can_be_forced_to_complete(cloud):
    request_live_migration(cloud.admin, server := on_host1(cloud))
    path = f"{running_migration(cloud.admin, server)}/action"
    assert cloud.admin.send("POST", path, "2.22", force_complete=None).status_code == 202
    assert at_rest(cloud.admin, server)["status"] == "ACTIVE"
    assert powers(cloud) == {"host2": Power.RUNNING}


def test_a_queued_migration_can_be_aborted_from_2_65(cloud):
    server = on_host1(cloud)
    with cloud.paused():
        request_live_migration(cloud.admin, server)
        path = f"{server}/migrations/{migrations(cloud.admin, server)[0]['id']}"
        assert "is queued" in cloud.admin.refused(400, "DELETE", path, "2.64")
        assert cloud.admin.send("DELETE", path, "2.65").status_code == 202
    assert at_rest(cloud.admin, server)[HOST] == "host1"
    assert migrations(cloud.admin, server)[0]["status"] == "cancelled"


@slowly
@pytest.mark.settings("compute.live_migration.completion_timeout=0.1")
def test_a_migration_that_takes_too_long_is_aborted(cloud):
    assert live_migrate(cloud.admin, server := on_host1(cloud))[HOST] == "host1"
    assert "did not complete within" in cloud.admin.messages(id_in(server))[0]
    assert powers(cloud) == {"host1": Power.RUNNING}


@pytest.mark.parametrize("call", ["start_incoming", "migrate", "finish_incoming"])
def test_after_a_failure_the_guest_runs_on_at_its_source(cloud, call):
    server = on_host1(cloud)
    cloud.fault(f"compute.{call}", times=1)
    assert live_migrate(cloud.admin, server)["status"] == "ACTIVE"
    assert powers(cloud) == {"host1": Power.RUNNING}
    assert console(cloud.admin, server).count("is booting") == 1
    assert migrations(cloud.admin, server)[0]["status"] == "error"


@pytest.mark.parametrize(
    ("operation", "step"),
    [
        (live_migrate_operation, "transfer"),
        (live_migrate_operation, "switch_over"),
        (arrive_operation, "complete"),
    ],
)
def test_a_server_can_be_deleted_while_it_migrates(cloud, operation, step):
    server = on_host1(cloud)
    with held_before(cloud, operation, step) as arrival:
        request_live_migration(cloud.admin, server)
        arrival()
        cloud.admin.request("DELETE", server)
    cloud.admin.wait_until_gone(server)
    assert guest_inventory(cloud) == []


@slowly
def test_a_snapshot_of_a_volume_waits_for_the_migration(cloud):
    """Its pause and unpause could otherwise start a guest that had already been sent."""
    attach(cloud.admin, server := on_host1(cloud), volume := make_volume(cloud.admin))
    request_live_migration(cloud.admin, server)
    path = running_migration(cloud.admin, server)
    snapshot = request_snapshot(cloud.admin, volume, force=True)
    seen = cloud.admin.send("GET", path, "2.23").json()
    until(lambda: cloud.admin.send("GET", path, "2.23").json() != seen, "more progress")
    assert cloud.admin.get(snapshot)["status"] == "creating"
    cloud.admin.send("POST", f"{path}/action", "2.22", force_complete=None)
    cloud.admin.wait(snapshot, "available")
    assert powers(cloud) == {"host2": Power.RUNNING}


@slowly
def test_a_manager_migrates_the_projects_servers_and_is_told_no_host(cloud):
    manager, server = cloud.new_user("manager", cloud.demo.project_id), make_server(cloud.demo)
    manager.refused(403, "POST", f"{server}/action", "2.68", **live_migration("host2"))
    request_live_migration(manager, server)
    path = running_migration(manager, server)
    (listed,) = manager.send("GET", f"{server}/migrations", "2.23").json()["migrations"]
    assert (listed["source_compute"], listed["dest_node"]) == (None, None)
    assert manager.send("DELETE", path, "2.24").status_code == 202
