"""An image's properties on their way through a volume, into another image."""

from tests.image.factories import IMAGES, make_image, patch
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume


def upload(user, volume, **fields):
    made = user.act(volume, "os-volume_upload_image", {"image_name": "copy", **fields})
    user.wait(volume, "available")
    return user.wait(f"{IMAGES}/{made['image_id']}", "active")


def test_long_many_and_reserved_properties_leave_an_image_that_can_be_changed(cloud):
    user, many = cloud.demo, {f"k{number}": "v" for number in range(127)}
    volume = make_volume(user, imageRef=id_in(make_image(user, img_signature="x", **many)))
    given = {"k0": "v" * 65535, "k1": ""}
    user.act(volume, "os-set_image_metadata", {"metadata": given})
    for number in range(2, 12):
        user.act(volume, "os-unset_image_metadata", {"key": f"k{number}"})
    reserved = {"os_glance_stage_host": "a", "locations": "b"}
    user.act(volume, "os-set_image_metadata", {"metadata": reserved})
    image = upload(user, volume)
    assert image | given == image
    assert not image.keys() & {"img_signature", *reserved}
    edit = {"op": "replace", "path": "/name", "value": "new"}
    assert patch(user, f"{IMAGES}/{image['id']}", edit).status_code == 200


def test_an_image_needs_a_disk_as_large_as_its_volume(any_cloud):
    image = upload(any_cloud.demo, make_volume(any_cloud.demo, size=2), disk_format="qcow2")
    assert (image["disk_format"], image["virtual_size"]) == ("qcow2", 2 << 30)
