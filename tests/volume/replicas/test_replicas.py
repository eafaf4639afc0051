"""Replicas: their space, their syncs, and the volumes that are created from them."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.disks import OLD, assert_holds, file_of, write
from tests.volume.factories import (
    VOLUMES,
    connect,
    extras,
    failure_of,
    make_type,
    make_volume,
    provisioned,
    refused_action,
    request_volume,
)


def test_a_replica_is_claimed_with_its_volume_and_follows_its_type(cloud):
    user, replicated = cloud.demo, make_type(cloud, replication_enabled=True)
    volume = make_volume(user, size=2, availability_zone="az1")
    for name, replica, status in ((replicated, 2, "enabled"), ("__DEFAULT__", 0, None)):
        user.act(volume, "os-retype", {"new_type": name})
        cloud.settle()
        assert provisioned(cloud) == {"alpha": 2, "beta": replica}
        assert user.get(volume)["replication_status"] == status
    stranded = request_volume(user, volume_type=replicated, availability_zone="az2")
    assert "does not offer replication_enabled" in failure_of(cloud, stranded)


@pytest.mark.settings(
    "volume.backends.beta.capacity_gib=3", "volume.backends.beta.max_over_subscription_ratio=1"
)
def test_a_replica_cannot_overfill_its_pool(cloud):
    replicated = make_type(cloud, replication_enabled=True)
    volume = make_volume(cloud.demo, size=2, volume_type=replicated)
    second = request_volume(cloud.demo, size=2, volume_type=replicated)
    assert "no room for a replica" in failure_of(cloud, second)
    assert "no room" in refused_action(cloud.demo, 400, volume, "os-extend", {"new_size": 4})


@pytest.mark.settings("volume.replication_interval=0")
def test_a_replica_is_a_source_only_once_it_is_complete(cloud):
    def replica_status():
        return extras(cloud.demo, volume)["replica"]["status"]

    cloud.fault("volume.copy_in", times=1)
    volume = make_volume(cloud.demo, volume_type=make_type(cloud, replication_enabled=True))
    cloud.settle()
    wanted = {"source_replica": id_in(volume), "volume_type": "__DEFAULT__"}
    assert "replica that is error" in cloud.demo.refused(400, "POST", VOLUMES, volume=wanted)
    cloud.run_periodic()
    assert replica_status() == "active"
    connect(cloud.demo, volume)
    cloud.fault("volume.copy_in", times=1)
    cloud.run_periodic()
    assert replica_status() == "active-stopped"
    assert cloud.demo.get(volume)["replication_status"] == "error"
    make_volume(cloud.demo, **wanted)
    cloud.run_periodic()
    assert replica_status() == "active"


@pytest.mark.settings("volume.replication_interval=0")
def test_a_failed_syncs_snapshot_is_deleted_by_the_next_sync_or_with_the_volume(cloud):
    replicated = make_type(cloud, replication_enabled=True)
    for end in (lambda _: cloud.run_periodic(), cloud.demo.remove):
        cloud.fault("volume.delete", times=1)
        volume = make_volume(cloud.demo, volume_type=replicated)
        assert cloud.audit().findings == []
        assert "volume.delete" in extras(cloud.demo, volume)["replica"]["fault"]
        end(volume)
        assert not [
            item for item in cloud.node.volumes.pools.inventory() if "snapshot" in item.kind
        ]


@pytest.mark.root
def test_a_replica_follows_its_volume_and_can_stand_in_for_it(cloud_on_each_filesystem):
    cloud = cloud_on_each_filesystem
    volume = make_volume(cloud.demo, volume_type=make_type(cloud, replication_enabled="<is> True"))
    cloud.settle()
    cloud.demo.act(volume, "os-reserve")
    write(cloud, volume, OLD)
    cloud.demo.act(volume, "os-unreserve")
    cloud.run_periodic()
    assert_holds(cloud, make_volume(cloud.demo, source_replica=id_in(volume)), b"")
    cloud.clock.advance(seconds=300)
    cloud.run_periodic()
    file_of(cloud, volume).unlink()
    plain = {"volume_type": "__DEFAULT__", "availability_zone": "az2"}
    for fields in ({}, plain):
        copy = make_volume(cloud.demo, size=2, source_replica=id_in(volume), **fields)
        assert_holds(cloud, copy, OLD)
    cloud.demo.remove(volume)  # Its disk is missing, and a plain delete succeeds.
