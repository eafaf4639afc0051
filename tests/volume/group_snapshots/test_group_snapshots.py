"""Group snapshots."""

from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    SNAPSHOTS,
    failure_of,
    latest,
    make_group,
    request_group_snapshot,
    set_quota,
)


def test_a_group_snapshot_is_complete_or_keeps_no_data(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    set_quota(cloud, user, snapshots=1)
    wanted = {"group_id": id_in(group)}
    user.refused(413, "POST", f"{API}/group_snapshots", group_snapshot=wanted)
    assert user.get(SNAPSHOTS) == user.get(f"{API}/group_snapshots") == []
    set_quota(cloud, user, snapshots=2)
    cloud.fault("volume.create_snapshot", backend="beta")
    latest(cloud.admin)
    assert "volume.create_snapshot" in failure_of(cloud, request_group_snapshot(user, group))
    assert [each["status"] for each in user.get(SNAPSHOTS)] == ["error", "error"]
    assert not [item for item in cloud.node.volumes.pools.inventory() if "snapshot" in item.kind]
