"""An adopted export that is a plain directory, on any file system."""

import os

import pytest

from skerry.cli.client import Refused
from skerry.core.fields import GIB
from skerry.host import btrfs, mounts, programs
from tests.share import factories as make
from tests.share.drivers.btrfs.test_other_exports import refusal
from tests.share.file_clients import subvolume_of
from tests.share.filer import ADDRESS, export
from tests.share.guest_writer import GuestWriter
from tests.support.scenarios import id_in


def directory_in(parent, name):
    (parent / name).mkdir()
    (parent / name / "note").write_text(name)
    return parent / name


def disk_of(filer, kind):
    return filer.add_subvolume("volume") if kind == "btrfs" else filer.add_disk(kind)


@pytest.mark.parametrize("kind", ["ext4", "btrfs", pytest.param("xfs", marks=pytest.mark.slow)])
def test_a_directory_is_managed_released_and_deleted(filer, adopt, real_cloud, kind):
    user, admin, disk = real_cloud.demo, real_cloud.admin, disk_of(filer, kind)
    data, beside = directory_in(disk, "my data"), directory_in(disk, "my data too")
    (data / "link").symlink_to(beside)
    with (data / "large").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, GIB + GIB // 10)
    filer.exports.write_text(export(1, data, "/data") + export(2, beside, "/beside"))
    adopted = adopt("data")
    share = adopted.shares["data"]
    assert user.get(share)["size"] == 2
    assert not btrfs.quota_is_sound(filer.disk)
    assert "holds 1.10 GiB" in refusal(real_cloud, share, "shrink", {"new_size": 1})
    user.act(share, "extend", {"new_size": 3})
    assert user.wait(share, "available")["size"] == 3
    make.deny(user, share, adopted.rule("data"))
    make.allow(user, share, adopted.client.ip, "ro")
    make.unmanage(admin, share)
    assert adopted.access("data") == "ro"

    share = adopted.manage("data")
    adopted.restart()
    assert (adopted.note("data"), adopted.access("data")) == ("my data", "ro")
    assert real_cloud.audit().findings == []
    user.remove(share)
    assert not (filer.disk / "volume/my data" if kind == "btrfs" else data).exists()
    assert (adopted.access("data"), adopted.note("beside")) == (None, "my data too")


def test_only_a_directory_that_is_the_shares_alone_is_deleted(filer, adopt, real_cloud):
    disk = filer.add_disk("ext4")
    data, inner = directory_in(disk, "data"), directory_in(disk / "data", "inner")
    plain = directory_in(filer.add_subvolume("volume"), "plain")
    filer.exports.write_text(own := export(1, data, "/data") + export(2, plain, "/plain"))
    adopted = adopt("data", "plain")

    def why(name="data"):
        return refusal(real_cloud, adopted.shares[name], "delete")

    for other in (disk, inner):
        filer.exports.write_text(own + export(3, other, "/other"))
        assert "also served by the export /other" in why()
    filer.exports.write_text(own)
    mounts.mount("tmpfs", inner, "--types", "tmpfs")
    assert f"mounted in it, at {inner}" in why()
    programs.run("umount", inner)
    mounts.mount(inner, elsewhere := filer.home / "container", "--bind")
    assert f"also mounted at {elsewhere}" in why()
    programs.run("umount", elsewhere)
    programs.run("btrfs", "subvolume", "create", plain / "nested")
    assert "holds the subvolume volume/plain/nested" in why("plain")
    filer.exports.write_text(f'%include "{data}/exports.conf"\n')
    (data / "exports.conf").write_text(own)
    assert "a part of Ganesha's configuration" in why()
    assert (adopted.note("data"), (inner / "note").read_text()) == ("data", "inner")


@pytest.mark.slow
def test_a_disk_of_its_own_is_served_and_emptied_only_while_it_is_mounted(filer, adopt, real_cloud):
    (disk := filer.add_disk("ext4")).joinpath("note").write_text("on the disk")
    filer.exports.write_text(export(1, disk, "/data"))
    adopted = adopt("data")
    share = adopted.shares["data"]
    adopted.restart(meanwhile=lambda: programs.run("umount", disk))
    (disk / "note").write_text("under the mount point")
    assert adopted.access("data") is None
    assert "data on alpha" in str(real_cloud.audit().findings)
    assert "is not mounted where it was" in refusal(real_cloud, share, "delete")

    filer.mount_disk("ext4")
    real_cloud.run_periodic()
    assert adopted.note("data") == "on the disk"
    real_cloud.demo.remove(share)
    assert (disk.is_mount(), list(disk.iterdir())) == (True, [])
    programs.run("umount", disk)
    assert (disk / "note").read_text() == "under the mount point"


def test_a_directory_has_no_snapshots_until_it_is_migrated(filer, adopt, real_cloud):
    user, admin = real_cloud.demo, real_cloud.admin
    data = directory_in(filer.add_disk("ext4"), "data")
    os.chown(data / "note", 1234, 5678)
    filer.exports.write_text(export(1, data, "/data"))
    share = adopt("data").shares["data"]
    assert user.get(share)["snapshot_support"] is False
    with pytest.raises(Refused, match="plain directory, which has no snapshot_support"):
        make.request_snapshot(user, share)
    with pytest.raises(Refused, match="plain directory, which has no replicas"):
        make.request_replica(user, share)

    move = make.migration_to("beta#pool1", force_host_assisted_migration=True)
    admin.act(share, "migration_start", move)
    real_cloud.settle()
    admin.act(share, "migration_complete")
    real_cloud.settle()
    moved = subvolume_of(real_cloud, share) / "note"
    assert (moved.read_text(), moved.stat().st_uid, data.exists()) == ("data", 1234, False)
    assert [each["access_to"] for each in user.get(make.RULES, share_id=id_in(share))] == [
        "10.0.0.0/25"
    ]
    make.make_snapshot(user, share)


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("ext4", marks=pytest.mark.slow),
        *(pytest.param(each, marks=pytest.mark.extended) for each in ("xfs", "btrfs")),
    ],
)
def test_a_guest_notices_neither_adoption_nor_a_restart(
    filer, adopt, real_cloud, guest_image, kind
):
    disk = disk_of(filer, kind)
    first, data = directory_in(disk, "first"), directory_in(disk, "data")
    filer.exports.write_text(export(1, first, "/first") + export(2, data, "/data"))
    adopted = adopt()
    writer = GuestWriter(real_cloud.demo, guest_image, adopted.network_id, f"{ADDRESS}:/data")
    make.allow(real_cloud.demo, adopted.manage("data"), "10.0.0.150")
    writer.goes_on()
    adopted.restart()
    writer.verify(data)
