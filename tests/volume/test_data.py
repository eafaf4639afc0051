"""Every source and every image route, byte for byte, on real drivers."""

import hashlib
import shutil

import pytest

from skerry.cli.client import until
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import mounts, programs, reflinks
from skerry.host.machine import Machine
from skerry.node.credentials import MEMBER_CLOUD
from skerry.volume.drivers.protocol import Disk
from skerry.volume.drivers.sparse_files.driver import SparseFiles
from tests.image.factories import IMAGES, make_image, upload
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.disks import MIB, assert_holds, file_of, in_memory, noise, packed, write
from tests.volume.factories import (
    API,
    SNAPSHOTS,
    VOLUMES,
    cached,
    extras,
    failure_of,
    latest,
    make_group,
    make_group_snapshot,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    provisioned,
    request_volume,
)

pytestmark = pytest.mark.root

OLD, NEW = noise("old") + bytes(MIB) + noise("older"), noise("new", 3 * MIB)
ON_ALPHA = {"availability_zone": "az1"}


@pytest.fixture(params=["reflinks", "sparse copies"])
def each_pool(request, open_cloud, state_dir):
    plain = [f"volume.backends.{name}.directory={state_dir}/{name}" for name in ("alpha", "beta")]
    with open_cloud(*plain * (request.param != "reflinks"), simulate=False) as cloud:
        yield cloud


def holding(cloud, data, **fields):
    write(cloud, volume := make_volume(cloud.demo, **fields), data)
    return volume


def from_image(cloud, image, data, **fields):
    """Return the route that built a volume, having checked its bytes."""
    volume = make_volume(cloud.demo, imageRef=id_in(image), **{"size": 2, **ON_ALPHA} | fields)
    assert_holds(cloud, volume, data)
    write(cloud, volume, NEW)  # This must reach neither the image nor the cache.
    return extras(cloud.demo, volume)["image_route"]


def test_blank_clone_snapshot_and_revert(each_pool):
    cloud, user = each_pool, latest(each_pool.demo)
    assert_holds(cloud, volume := make_volume(user), b"")
    write(cloud, volume, OLD)
    snapshot, clone = (
        make_snapshot(user, volume),
        make_volume(user, size=3, source_volid=id_in(volume)),
    )
    write(cloud, volume, NEW)
    restored = make_volume(user, size=2, snapshot_id=id_in(snapshot))
    for copy in (clone, restored):
        assert_holds(cloud, copy, OLD)
        assert reflinks.allocated(file_of(cloud, copy)) < 8 * MIB
        write(cloud, copy, NEW)
    user.act(volume, "revert", {"snapshot_id": id_in(snapshot)})
    user.wait(snapshot, "available")
    user.act(volume, "os-extend", {"new_size": 4})
    cloud.settle()
    assert user.get(volume)["size"] == 4
    assert_holds(cloud, volume, OLD)
    user.request("DELETE", f"{volume}?cascade=true")
    user.wait_until_gone(volume)
    assert_holds(cloud, restored, NEW)


@pytest.mark.settings("volume.snapshot_same_host=false")
def test_a_snapshot_is_copied_to_another_back_end(each_pool):
    cloud, far = each_pool, make_type(each_pool, volume_backend_name="beta")
    snapshot = make_snapshot(cloud.demo, holding(cloud, OLD, **ON_ALPHA))
    volume = make_volume(cloud.demo, size=2, snapshot_id=id_in(snapshot), volume_type=far)
    assert pool_of(cloud, volume) == "beta#pool1"
    assert_holds(cloud, volume, OLD)


def test_a_replica_follows_its_volume_and_can_stand_in_for_it(each_pool):
    cloud = each_pool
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


def test_a_group_is_copied_as_it_was(real_cloud):
    cloud, user = real_cloud, real_cloud.demo
    group, members = make_group(user, 2)
    for member in members:
        write(cloud, member, OLD)
    taken = make_group_snapshot(user, group)
    for member in members:
        write(cloud, member, NEW)
    for key, source, data in (("group_snapshot_id", taken, OLD), ("source_group_id", group, NEW)):
        made = user.act(f"{API}/groups", "create-from-src", {key: id_in(source)})
        user.wait(f"{API}/groups/{made['id']}", "available")
        first, second = user.get(VOLUMES, group_id=made["id"])
        for copy in (first, second):
            assert_holds(cloud, f"{VOLUMES}/{copy['id']}", data)


def test_a_retype_moves_the_data_and_a_thick_type_takes_its_space(real_cloud):
    cloud = real_cloud
    far = make_type(cloud, {"provisioning:type": "thick"}, volume_backend_name="beta")
    volume = holding(cloud, OLD, volume_type=make_type(cloud, volume_backend_name="alpha"))
    cloud.demo.act(volume, "os-retype", {"new_type": far, "migration_policy": "on-demand"})
    assert cloud.demo.wait(volume, "available")["availability_zone"] == "az2"
    assert_holds(cloud, volume, OLD)
    assert reflinks.allocated(file_of(cloud, volume)) >= GIB


def test_a_file_is_managed_and_left_again(real_cloud):
    cloud, admin = real_cloud, real_cloud.admin
    (inbox := file_of(cloud, make_volume(admin, **ON_ALPHA)).with_name("unmanaged")).mkdir()
    (inbox / "old disk.img").write_bytes(OLD)
    (inbox / "link").symlink_to(inbox / "old disk.img")
    listed = admin.get(f"{API}/os-volume-manage", host="skerry@alpha")
    assert [(each["reference"], each["size"]) for each in listed] == [
        ({"source-name": "old disk.img"}, 1)
    ]
    for name in ("link", "../unmanaged/old disk.img"):
        wanted = {"host": "skerry@alpha#pool1", "ref": {"source-name": name}}
        assert "not among" in admin.refused(400, "POST", f"{API}/os-volume-manage", volume=wanted)
    wanted["ref"] = {"source-name": "old disk.img"}
    admin.wait(
        volume := f"{VOLUMES}/{admin.post(f'{API}/os-volume-manage', volume=wanted)['id']}",
        "available",
    )
    admin.act(snapshot := make_snapshot(admin, volume), "os-unmanage")
    write(cloud, volume, NEW)
    admin.wait_until_gone(snapshot)
    wanted = {"volume_id": id_in(volume), "ref": {"source-name": f"_snapshot-{id_in(snapshot)}"}}
    again = admin.post(f"{API}/os-snapshot-manage", snapshot=wanted)["id"]
    admin.wait(f"{SNAPSHOTS}/{again}", "available")
    assert_holds(cloud, copy := make_volume(admin, snapshot_id=again), OLD)
    admin.act(copy, "os-unmanage")
    admin.wait_until_gone(copy)
    with (inbox / f"volume-{id_in(copy)}").open("rb") as left:
        assert left.read(len(OLD)) == OLD


def test_an_image_file_is_not_managed_as_a_raw_disk(real_cloud, tmp_path):
    admin, volume = real_cloud.admin, make_volume(real_cloud.admin, **ON_ALPHA)
    (inbox := file_of(real_cloud, volume).with_name("unmanaged")).mkdir()
    kinds = {kind: [kind] for kind in ("qcow2", "qed", "vdi", "vhdx", "vmdk")}
    kinds |= {"vhd": ["vpc"], "vhd.fixed": ["vpc", "-o", "subformat=fixed"]}
    for name, how in kinds.items():
        (inbox / name).write_bytes(content := packed(tmp_path, OLD, *how))
        asked = {"host": "skerry@alpha", "volume_id": id_in(volume), "ref": {"source-name": name}}
        for noun in ("volume", "snapshot"):
            refusal = admin.refused(400, "POST", f"{API}/os-{noun}-manage", **{noun: asked})
            assert f"{name} is a {name.partition('.')[0]} image" in refusal
        assert (inbox / name).read_bytes() == content
    listed = admin.get(f"{API}/os-volume-manage/detail", host="skerry@alpha")
    assert [each["safe_to_manage"] for each in listed] == [False] * len(kinds)
    assert "qemu-img convert" in listed[0]["reason_not_safe"]

    held = (inbox / "qcow2").read_bytes()  # As a guest may write to its own disk.
    asked["ref"] = {"source-name": "qcow2", "source-format": "qcow2"}
    assert "Only a raw" in admin.refused(400, "POST", f"{API}/os-volume-manage", volume=asked)
    asked["ref"]["source-format"] = "raw"
    managed = f"{VOLUMES}/{admin.post(f'{API}/os-volume-manage', volume=asked)['id']}"
    admin.wait(managed, "available")
    assert_holds(real_cloud, managed, held)


def test_routes_4_and_3_convert_once_for_each_back_end_and_then_clone(each_pool, tmp_path):
    image = make_image(each_pool.demo, packed(tmp_path, OLD))
    zones = ("az1", "az1", "az2", "az2", "az1")
    routes = [from_image(each_pool, image, OLD, availability_zone=zone) for zone in zones]
    assert routes == ["conversion", "cache", "conversion", "cache", "cache"]


class TestOnAStateDirectoryThatReflinks:
    @pytest.fixture
    def state_dir(self, tmp_path):
        reflinks.mount_xfs(tmp_path / "disk.xfs", tmp_path / "disk", 8 * GIB)
        yield tmp_path / "disk" / "state"
        mounts.unmount_below(tmp_path / "disk")
        (tmp_path / "disk.xfs").unlink()

    def test_route_1_clones_a_raw_image_directly(self, real_cloud, tmp_path):
        raw = make_image(real_cloud.demo, OLD)
        assert [from_image(real_cloud, raw, OLD) for _ in range(2)] == ["driver", "driver"]
        assert cached(real_cloud) == []
        assert mounts.below(real_cloud.state.path) == []
        qcow2 = make_image(real_cloud.demo, packed(tmp_path, OLD))
        assert from_image(real_cloud, qcow2, OLD) == "conversion"


@pytest.mark.settings("volume.image_upload_use_cinder_backend=true")
def test_route_2_clones_the_volume_that_holds_the_image(real_cloud):
    cloud, volume = real_cloud, holding(real_cloud, OLD, **ON_ALPHA)
    made = cloud.demo.act(volume, "os-volume_upload_image", {"image_name": "held"})
    cloud.demo.wait(volume, "available")
    cloud.demo.remove(volume)
    image = f"{IMAGES}/{made['image_id']}"
    assert from_image(cloud, image, OLD) == "volume"
    assert reflinks.allocated(cloud.node.images.path(id_in(image))) < 8 * MIB
    (holder,) = cloud.admin.get(VOLUMES, all_tenants=1, name=f"image-{id_in(image)}")
    assert "held image" in cloud.admin.refused(400, "DELETE", f"{VOLUMES}/{holder['id']}")
    assert from_image(cloud, image, OLD, availability_zone="az2") == "conversion"
    cloud.demo.remove(image)
    cloud.settle()
    cloud.run_periodic()
    assert provisioned(cloud) == {"alpha": 2, "beta": 2}


@pytest.mark.parametrize("kind", ["qcow2", "vmdk", "vhd"])
def test_an_upload_comes_back_the_same(real_cloud, kind):
    cloud, user = real_cloud, latest(real_cloud.demo)
    volume = holding(cloud, OLD)
    made = user.act(volume, "os-volume_upload_image", {"image_name": "copy", "disk_format": kind})
    shown = user.wait(image := f"{IMAGES}/{made['image_id']}", "active")
    data = user.request("GET", f"{image}/file").content
    assert (shown["checksum"], shown["virtual_size"]) == (hashlib.md5(data).hexdigest(), GIB)
    assert from_image(cloud, image, OLD, size=1) == "conversion"
    user.act(other := holding(cloud, NEW * 2), "os-reimage", {"image_id": id_in(image)})
    user.wait(other, "available")
    assert_holds(cloud, other, OLD)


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


def test_a_full_pool_fails_clearly_and_leaves_nothing(open_cloud, tmp_path):
    with (
        in_memory(tmp_path / "small", 64) as small,
        open_cloud(f"volume.backends.alpha.directory={small}", simulate=False) as cloud,
    ):
        volume = holding(cloud, noise("much", 40 * MIB), **ON_ALPHA)
        image = make_image(cloud.demo, noise("more", 30 * MIB))
        for source in ({"source_volid": id_in(volume)}, {"imageRef": id_in(image)}):
            failed = request_volume(cloud.demo, **ON_ALPHA, **source)
            text = failure_of(cloud, failed)
            assert "The pool is full" in text or "no room for 1 GiB" in text
        assert [path.name for path in small.glob("*/*")] == [file_of(cloud, volume).name]


def test_a_full_conversion_directory_fails_clearly(open_cloud, tmp_path):
    with (
        in_memory(tmp_path / "small", 2) as small,
        open_cloud(f"volume.image_conversion_dir={small}", simulate=False) as cloud,
    ):
        volume = request_volume(
            cloud.demo, imageRef=id_in(make_image(cloud.demo, packed(tmp_path, NEW)))
        )
        assert "image_conversion_dir has 2 free" in failure_of(cloud, volume)
        assert from_image(cloud, make_image(cloud.demo, packed(tmp_path, OLD[:MIB])), OLD[:MIB])
        assert list(small.iterdir()) == []


def test_a_pool_in_an_image_has_no_more_room_than_the_disk_under_it(tmp_path):
    with in_memory(tmp_path / "disk", 1200) as disk:
        driver = SparseFiles(Machine(disk), "alpha", None)
        driver.create(Disk("pool1", "first"), 1)
        assert "XFS image" in driver.describe()
        (disk / "crowd").write_bytes(bytes(200 * MIB))
        inside = shutil.disk_usage(driver.local_path(Disk("pool1", "first"))).free
        assert driver.space("pool1").free == round(shutil.disk_usage(disk).free / GIB, 2)
        assert driver.space("pool1").free < inside / GIB - 0.1


def test_a_machine_that_cannot_mount_the_image_makes_sparse_copies(state_dir, monkeypatch):
    def refuse(*_):
        raise DriverError("mount failed: unknown filesystem type 'xfs'.")

    monkeypatch.setattr(mounts, "mount", refuse)
    (driver := SparseFiles(Machine(state_dir), "alpha", None)).create(Disk("pool1", "first"), 1)
    assert driver.local_path(Disk("pool1", "first")).stat().st_size == GIB
    assert "sparse copies" in SparseFiles(Machine(state_dir), "alpha", None).describe()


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


def test_down_unmounts_the_pools_and_up_finds_the_data(real_cloud):
    volume = holding(real_cloud, OLD)
    real_cloud.down()
    assert real_cloud.audit().findings == []
    assert mounts.below(real_cloud.state.path) == []
    real_cloud.restart()
    assert_holds(real_cloud, volume, OLD)
