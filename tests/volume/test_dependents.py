"""No reset or forced delete destroys what something else needs."""

from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.factories import (
    connect,
    make_snapshot,
    make_type,
    make_volume,
    refused_action,
    request_snapshot,
    request_volume,
    reset_status,
)


def test_an_attached_volume_is_not_replaced_whatever_its_status_says(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    attachment, _ = connect(cloud.demo, volume)
    reset_status(cloud, volume, "available")
    for action, body in {
        "revert": {"snapshot_id": id_in(snapshot)},
        "os-reimage": {"image_id": id_in(make_image(cloud.demo))},
        "os-retype": {"new_type": make_type(cloud), "migration_policy": "on-demand"},
    }.items():
        assert id_in(attachment) in refused_action(cloud.demo, 400, volume, action, body)
    transfer = {"volume_id": id_in(volume)}
    assert "in use" in cloud.demo.refused(
        400, "POST", "/volume/v3/volume-transfers", transfer=transfer
    )
    for action in ("os-force_delete", "os-unmanage"):
        assert "in use" in refused_action(cloud.admin, 400, volume, action)
    cloud.demo.request("DELETE", attachment)


def test_force_does_not_delete_what_a_copy_is_reading(cloud):
    snapshot = make_snapshot(cloud.demo, make_volume(cloud.demo))
    volume = make_volume(cloud.demo)
    with cloud.paused():
        copies = {
            snapshot: request_volume(cloud.demo, snapshot_id=id_in(snapshot)),
            volume: request_volume(cloud.demo, source_volid=id_in(volume)),
        }
        for source, copy in copies.items():
            assert id_in(copy) in refused_action(cloud.admin, 409, source, "os-force_delete")
    for copy in copies.values():
        cloud.demo.wait(copy, "available")


def test_a_source_stays_as_it_is_while_it_is_read(cloud):
    user, (first, second) = cloud.demo, (make_volume(cloud.demo) for _ in range(2))
    snapshot = make_snapshot(user, second)
    with cloud.paused():
        request_volume(user, source_volid=id_in(first))
        request_volume(user, snapshot_id=id_in(snapshot))
        request_snapshot(user, second)
        for path in (first, snapshot, f"{second}?cascade=true"):
            assert "is still being made" in user.refused(409, "DELETE", path)
        for volume in (first, second):
            refused_action(user, 409, volume, "os-extend", {"new_size": 2})
