"""Resetting a volume's status."""

from skerry.core.table import new_id
from skerry.volume import operations
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.factories import VOLUMES, make_type, make_volume, refused_action, request_volume


def test_a_reset_is_refused_during_an_extend_or_without_a_disk(cloud):
    def reset_refused(status, volume):
        return refused_action(
            cloud.admin, status, volume, "os-reset_status", {"status": "available"}
        )

    nowhere = request_volume(cloud.demo, volume_type=make_type(cloud, colour="red"))
    assert "in no pool" in reset_refused(400, nowhere)
    volume = make_volume(cloud.demo)
    with cloud.paused():
        cloud.demo.act(volume, "os-extend", {"new_size": 2})
        assert "finish or roll back" in reset_refused(409, volume)
        cloud.admin.act(doomed := request_volume(cloud.demo), "os-force_delete")
    cloud.demo.wait_until_gone(doomed)
    cloud.demo.refused(403, "DELETE", f"{volume}?force=true", "3.23")
    cloud.demo.refused(404, "DELETE", f"{VOLUMES}/{new_id()}")


def test_no_reset_lets_a_write_into_the_image_cache(cloud):
    with held_before(cloud, operations.create_image_volume_operation, "clone") as arrival:
        volume = request_volume(cloud.demo, imageRef=id_in(make_image(cloud.demo)))
        arrival()
        wanted = {"status": "available"}
        assert "for an image" in refused_action(cloud.admin, 409, volume, "os-reset_status", wanted)
