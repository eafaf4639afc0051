"""Uploading a volume to an image."""

import hashlib

import pytest

from skerry.core.fields import GIB
from tests.image.factories import IMAGES
from tests.support.scenarios import id_in
from tests.volume.disks import NEW, OLD, assert_holds, create_from_image, make_volume_with
from tests.volume.factories import connect, failure_of, latest, make_volume


@pytest.mark.parametrize("kind", ["qcow2", "vmdk", "vhd"])
@pytest.mark.root
def test_an_upload_comes_back_the_same(real_cloud, kind):
    cloud, user = real_cloud, latest(real_cloud.demo)
    volume = make_volume_with(cloud, OLD)
    made = user.act(volume, "os-volume_upload_image", {"image_name": "copy", "disk_format": kind})
    shown = user.wait(image := f"{IMAGES}/{made['image_id']}", "active")
    data = user.request("GET", f"{image}/file").content
    assert (shown["checksum"], shown["virtual_size"]) == (hashlib.md5(data).hexdigest(), GIB)
    assert create_from_image(cloud, image, OLD, size=1) == "conversion"
    user.act(other := make_volume_with(cloud, NEW * 2), "os-reimage", {"image_id": id_in(image)})
    user.wait(other, "available")
    assert_holds(cloud, other, OLD)


@pytest.mark.parametrize("call", ["volume.read_image", "volume.delete"])
@pytest.mark.settings("volume.backends.beta.enabled=false")
def test_a_failed_upload_leaves_the_volume_as_it_was_and_no_image(cloud, call):
    connect(cloud.demo, volume := make_volume(cloud.demo))
    upload = {"os-volume_upload_image": {"image_name": "copy"}}
    assert "needs 'force'" in cloud.demo.refused(400, "POST", f"{volume}/action", **upload)
    cloud.fault(call, times=1)
    cloud.demo.act(volume, "os-volume_upload_image", {"image_name": "copy", "force": True})
    assert call in failure_of(cloud, volume, "in-use")
    assert cloud.demo.get(IMAGES)["images"] == []
