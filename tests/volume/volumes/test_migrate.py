"""Migrating a volume to another pool."""

from functools import partial

import pytest

from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.errors import Invalid
from skerry.volume.operations import migrate_volume_operation
from tests.compute.factories import (
    attach,
    console,
    live_migration,
    make_server,
    request_live_migration,
    take,
)
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.disks import READ, WRITE, decrypted_io, file_of, key_of
from tests.volume.factories import (
    API,
    connect,
    encrypted_type,
    make_snapshot,
    make_volume,
    pool_of,
    refused_action,
    request_migration,
)


@pytest.fixture
def volume(cloud):
    return make_volume(cloud.demo)


@pytest.fixture
def server(cloud, volume):
    attach(cloud.demo, path := make_server(cloud.demo), volume)
    return path


def has_moved(cloud, volume, status):
    before = pool_of(cloud, volume)
    request_migration(cloud, volume)
    cloud.demo.wait(volume, status)
    return pool_of(cloud, volume) != before


def test_snapshots_move_with_their_volume(cloud, volume):
    snapshot = make_snapshot(cloud.demo, volume)
    assert has_moved(cloud, volume, "available")
    copy = make_volume(cloud.demo, snapshot_id=id_in(snapshot))
    assert pool_of(cloud, copy) == pool_of(cloud, volume)


def test_an_administrator_names_the_pool_and_the_guest_swaps_to_it(cloud, volume, server):
    def host():
        return cloud.admin.get(volume)["os-vol-host-attr:host"]

    def refusal(to):
        return refused_action(cloud.admin, 400, volume, "os-migrate_volume", {"host": to})

    assert "is where the volume is" in refusal(host())
    assert "nowhere" in refusal("skerry@nowhere#pool1")
    pools = [each["name"] for each in cloud.admin.get(f"{API}/scheduler-stats/get_pools")]
    for other in [each for each in pools if each != host()][:2]:
        cloud.admin.act(volume, "os-migrate_volume", {"host": other, "lock_volume": "True"})
        cloud.demo.wait(volume, "in-use")
        assert (host(), cloud.admin.get(volume)["migration_status"]) == (other, "success")
    assert console(cloud.demo, server).count("has moved to a copy") == 2


@pytest.mark.slow
def test_an_encrypted_volume_and_its_snapshot_keep_their_data(real_cloud):
    cloud = real_cloud

    def run(volume, command):
        decrypted_io(file_of(cloud, volume), key_of(cloud, volume), command)

    run(volume := make_volume(cloud.demo, volume_type=encrypted_type(cloud)), WRITE)
    snapshot = make_snapshot(cloud.demo, volume)
    run(volume, "write -P 1 0 64k")
    assert has_moved(cloud, volume, "available"), cloud.demo.messages(id_in(volume))
    run(volume, "read -P 1 0 64k")  # qemu-io fails on other data.
    run(make_volume(cloud.demo, snapshot_id=id_in(snapshot)), READ)


@pytest.mark.parametrize(
    ("earlier", "pivots"), [([], True), (["pause"], True), (["os-stop"], False)]
)
def test_only_a_live_guest_makes_the_copy_itself(cloud, volume, server, earlier, pivots):
    for action in earlier:
        take(cloud.demo, server, action)
    assert has_moved(cloud, volume, "in-use")
    assert ("has moved to a copy" in console(cloud.demo, server)) == pivots


def test_a_copy_that_fails_at_the_switch_leaves_the_volume_where_it_was(
    cloud, volume, server, monkeypatch
):
    monkeypatch.setattr(SimulatedHypervisor, "pivot_disk", lambda *_: False)
    assert not has_moved(cloud, volume, "in-use")
    assert "failed at the last moment" in cloud.demo.messages(id_in(volume))[0]


def test_both_disks_are_kept_if_nobody_knows_which_the_guest_has(cloud, volume, server):
    cloud.fault("compute.pivot_disk")
    former = cloud.node.volumes.pools.backends[pool_of(cloud, volume).partition("#")[0]]
    assert has_moved(cloud, volume, "error")
    assert [each.problem for each in cloud.audit().findings] == []
    assert id_in(volume) in {item.owner_id for item in former.driver.inventory()}


def test_nothing_takes_the_disk_or_a_snapshot_away_meanwhile(cloud, volume, server):
    snapshot = make_snapshot(cloud.demo, volume, force=True)
    with held_before(cloud, migrate_volume_operation, "copy_and_switch") as arrival:
        request_migration(cloud, volume)
        arrival()
        for method, path, body in [
            ("DELETE", f"{server}/os-volume_attachments/{id_in(volume)}", {}),
            ("POST", f"{server}/action", {"suspend": None}),
            ("POST", f"{volume}/action", {"os-reset_status": {"migration_status": "none"}}),
            ("POST", f"{server}/action", live_migration()),
        ]:
            version = "2.68" if path.startswith(server) else None
            assert "being migrated" in cloud.admin.refused(409, method, path, version, **body)
        assert "being migrated" in cloud.demo.refused(409, "DELETE", snapshot)


def test_a_guest_that_is_being_sent_starts_no_copy(cloud, volume, server):
    (consumer,) = cloud.node.volumes.consumers
    (attachment,) = cloud.demo.get(volume)["attachments"]
    mirror = partial(consumer.mirror_volume, attachment["attachment_id"], pool_of(cloud, volume))
    assert mirror() is True
    with cloud.paused():
        request_live_migration(cloud.admin, server)
        assert mirror() is False
    assert has_moved(cloud, volume, "in-use")


def test_a_volume_with_an_outside_consumer_stays(cloud, volume):
    connect(cloud.demo, volume)
    with pytest.raises(Invalid, match="one server alone"):
        request_migration(cloud, volume)
