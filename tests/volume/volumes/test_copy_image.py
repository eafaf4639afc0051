"""Each method of copying an image to a volume, checked byte for byte on real drivers."""

import pytest

from skerry.cli.client import until
from skerry.core.fields import GIB
from skerry.host import mounts, programs, reflinks
from skerry.node.credentials import MEMBER_CLOUD
from tests.image.factories import IMAGES, make_image, upload
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.disks import (
    MIB,
    NEW,
    OLD,
    ON_ALPHA,
    create_from_image,
    in_memory,
    make_volume_with,
    packed,
)
from tests.volume.factories import VOLUMES, cached, extras, failure_of, provisioned, request_volume

pytestmark = pytest.mark.root


def test_an_image_is_converted_once_for_each_back_end_and_then_cloned(
    cloud_on_each_filesystem, tmp_path
):
    cloud = cloud_on_each_filesystem
    image = make_image(cloud.demo, packed(tmp_path, OLD))
    zones = ("az1", "az1", "az2", "az2", "az1")
    methods = [create_from_image(cloud, image, OLD, availability_zone=zone) for zone in zones]
    assert methods == ["conversion", "cache", "conversion", "cache", "cache"]


class TestOnAStateDirectoryThatReflinks:
    @pytest.fixture
    def state_dir(self, tmp_path):
        reflinks.mount_xfs(tmp_path / "disk.xfs", tmp_path / "disk", 8 * GIB)
        yield tmp_path / "disk" / "state"
        mounts.unmount_below(tmp_path / "disk")
        (tmp_path / "disk.xfs").unlink()

    def test_the_driver_clones_a_raw_image_directly(self, real_cloud, tmp_path):
        raw = make_image(real_cloud.demo, OLD)
        assert [create_from_image(real_cloud, raw, OLD) for _ in range(2)] == ["driver", "driver"]
        assert cached(real_cloud) == []
        assert mounts.below(real_cloud.state.path) == []
        qcow2 = make_image(real_cloud.demo, packed(tmp_path, OLD))
        assert create_from_image(real_cloud, qcow2, OLD) == "conversion"


@pytest.mark.settings("volume.image_upload_use_cinder_backend=true")
@pytest.mark.slow
def test_an_image_that_is_stored_in_a_volume_is_cloned_from_that(real_cloud):
    cloud, volume = real_cloud, make_volume_with(real_cloud, OLD, **ON_ALPHA)
    made = cloud.demo.act(volume, "os-volume_upload_image", {"image_name": "held"})
    cloud.demo.wait(volume, "available")
    cloud.demo.remove(volume)
    image = f"{IMAGES}/{made['image_id']}"
    assert create_from_image(cloud, image, OLD) == "volume"
    assert reflinks.allocated(cloud.node.images.path(id_in(image))) < 8 * MIB
    (holder,) = cloud.admin.get(VOLUMES, all_tenants=1, name=f"image-{id_in(image)}")
    assert "held image" in cloud.admin.refused(400, "DELETE", f"{VOLUMES}/{holder['id']}")
    assert create_from_image(cloud, image, OLD, availability_zone="az2") == "conversion"
    cloud.demo.remove(image)
    cloud.settle()
    cloud.run_periodic()
    assert provisioned(cloud) == {"alpha": 2, "beta": 2}


def test_a_truncated_image_fails_once_and_leaves_nothing(real_cloud, tmp_path):
    for kind, name in (("qcow2", "qcow2"), ("vdi", "vdi"), ("vpc", "vhd"), ("vmdk", "vmdk")):
        image = make_image(real_cloud.demo, packed(tmp_path, NEW, kind)[:-MIB], disk_format=name)
        text = failure_of(real_cloud, request_volume(real_cloud.demo, imageRef=id_in(image)))
        assert "The image is truncated" in text, kind
        assert str(real_cloud.state.path) not in text
    assert list(real_cloud.node.volumes.pools.inventory()) == []


def test_an_image_that_is_mislabelled_or_names_a_file_never_becomes_a_source(real_cloud, tmp_path):
    (tmp_path / "other.raw").write_bytes(OLD)
    backed = ("-b", tmp_path / "other.raw", "-F", "raw")
    programs.run("qemu-img", "create", "-f", "qcow2", *backed, tmp_path / "overlay")
    for kind, data, reason in (
        ("raw", packed(tmp_path, OLD), "its data is qcow2"),
        ("qcow2", OLD, "its data is raw"),
        ("qcow2", (tmp_path / "overlay").read_bytes(), "backing file"),
    ):
        image = real_cloud.demo.post(IMAGES, disk_format=kind, container_format="bare")["id"]
        assert reason in upload(real_cloud.demo, f"{IMAGES}/{image}", data).text
        wanted = {"size": 1, "imageRef": image}
        assert "must be active" in real_cloud.demo.refused(400, "POST", VOLUMES, volume=wanted)


def test_a_full_conversion_directory_fails_clearly(open_cloud, tmp_path):
    with (
        in_memory(tmp_path / "small", 2) as small,
        open_cloud(f"volume.image_conversion_dir={small}", simulate=False) as cloud,
    ):
        volume = request_volume(
            cloud.demo, imageRef=id_in(make_image(cloud.demo, packed(tmp_path, NEW)))
        )
        assert "image_conversion_dir has 2 free" in failure_of(cloud, volume)
        assert create_from_image(
            cloud, make_image(cloud.demo, packed(tmp_path, OLD[:MIB])), OLD[:MIB]
        )
        assert list(small.iterdir()) == []


@pytest.mark.slow
def test_a_conversion_that_is_killed_finishes_after_a_restart(real_skerry, tmp_path):
    user, data = User(User.auth_of(real_skerry.state, MEMBER_CLOUD)), NEW * 100
    image = make_image(user, packed(tmp_path, data))
    volume = request_volume(user, imageRef=id_in(image), **ON_ALPHA)
    disk = real_skerry.state.path / f"volumes/alpha/pools/pool1/{id_in(volume)}.volume"
    until(lambda: disk.exists() and reflinks.allocated(disk), "the conversion to begin")
    real_skerry.stop(kill=True)
    real_skerry.start()
    user.wait(volume, "available")
    assert extras(user, volume)["image_route"] == "conversion"
    with disk.open("rb") as file:
        assert file.read(len(data)) == data
