"""Managing and unmanaging disks."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.disks import NEW, OLD, ON_ALPHA, assert_holds, file_of, packed, write
from tests.volume.factories import (
    API,
    SNAPSHOTS,
    VOLUMES,
    failure_of,
    make_snapshot,
    make_type,
    make_volume,
    provisioned,
)

MANAGE = f"{API}/os-volume-manage"


@pytest.mark.settings(
    "volume.backends.alpha.capacity_gib=5", "volume.backends.alpha.max_over_subscription_ratio=1"
)
def test_a_disk_is_managed_into_a_full_pool_and_a_failure_leaves_it_there(cloud):
    admin, fill = cloud.admin, {"size": 5, "availability_zone": "az1"}
    admin.act(left := make_volume(admin, **fill), "os-unmanage")
    admin.wait_until_gone(left)
    make_volume(admin, **fill)
    wanted = {"host": "skerry@alpha#pool1", "ref": {"source-name": f"volume-{id_in(left)}"}}
    far = {"volume_type": make_type(cloud, volume_backend_name="beta")}
    assert "does not offer" in admin.refused(400, "POST", MANAGE, volume=wanted | far)
    admin.refused(404, "POST", MANAGE, volume=wanted | {"host": "skerry@alpha#pool9"})
    cloud.fault("volume.extend", times=1)
    failed = f"{VOLUMES}/{admin.post(MANAGE, volume=wanted)['id']}"
    failure_of(cloud, failed, "error_managing")
    admin.request("DELETE", failed)
    managed = admin.wait(f"{VOLUMES}/{admin.post(MANAGE, volume=wanted)['id']}", "available")
    assert (managed["size"], provisioned(cloud)["alpha"]) == (5, 10)


@pytest.mark.root
def test_a_file_is_managed_and_unmanaged_again(real_cloud):
    cloud, admin = real_cloud, real_cloud.admin
    (unmanaged := file_of(cloud, make_volume(admin, **ON_ALPHA)).with_name("unmanaged")).mkdir()
    (unmanaged / "old disk.img").write_bytes(OLD)
    (unmanaged / "link").symlink_to(unmanaged / "old disk.img")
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
    with (unmanaged / f"volume-{id_in(copy)}").open("rb") as left:
        assert left.read(len(OLD)) == OLD


@pytest.mark.root
def test_an_image_file_is_not_managed_as_a_raw_disk(real_cloud, tmp_path):
    admin, volume = real_cloud.admin, make_volume(real_cloud.admin, **ON_ALPHA)
    (unmanaged := file_of(real_cloud, volume).with_name("unmanaged")).mkdir()
    kinds = {kind: [kind] for kind in ("qcow2", "qed", "vdi", "vhdx", "vmdk")}
    kinds |= {"vhd": ["vpc"], "vhd.fixed": ["vpc", "-o", "subformat=fixed"]}
    for name, how in kinds.items():
        (unmanaged / name).write_bytes(content := packed(tmp_path, OLD, *how))
        asked = {"host": "skerry@alpha", "volume_id": id_in(volume), "ref": {"source-name": name}}
        for noun in ("volume", "snapshot"):
            refusal = admin.refused(400, "POST", f"{API}/os-{noun}-manage", **{noun: asked})
            assert f"{name} is a {name.partition('.')[0]} image" in refusal
        assert (unmanaged / name).read_bytes() == content
    listed = admin.get(f"{API}/os-volume-manage/detail", host="skerry@alpha")
    assert [each["safe_to_manage"] for each in listed] == [False] * len(kinds)
    assert "qemu-img convert" in listed[0]["reason_not_safe"]

    held = (unmanaged / "qcow2").read_bytes()  # As a guest may write to its own disk.
    asked["ref"] = {"source-name": "qcow2", "source-format": "qcow2"}
    assert "Only a raw" in admin.refused(400, "POST", f"{API}/os-volume-manage", volume=asked)
    asked["ref"]["source-format"] = "raw"
    managed = f"{VOLUMES}/{admin.post(f'{API}/os-volume-manage', volume=asked)['id']}"
    admin.wait(managed, "available")
    assert_holds(real_cloud, managed, held)
