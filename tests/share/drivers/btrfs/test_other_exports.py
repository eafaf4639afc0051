"""Files that something else serves too are never destroyed, replaced, moved or given less room."""

import subprocess

import pytest

from skerry.cli.client import Refused, until
from skerry.core.fields import GIB
from skerry.host import btrfs, mounts, namespaces, programs
from skerry.share.drivers.btrfs import other_exports
from tests.share import factories as make
from tests.share import filer as hand_made
from tests.share.adoption import alone
from tests.share.filer import export
from tests.support.scenarios import id_in


def refusal(cloud, path, action, body=None):
    """Return why an accepted action was refused. The resource must be as it was."""
    before = cloud.admin.get(path)
    if action == "delete":
        cloud.admin.request("DELETE", path)
    else:
        cloud.admin.act(path, action, body)
    cloud.settle()
    after = cloud.admin.get(path)
    assert (after["status"], after["size"]) == ("available", before["size"])
    return cloud.admin.messages(id_in(path))[0]


def by_same_path(filer, data):
    return data


def by_link(filer, data):
    (link := filer.home / "link").symlink_to(data)
    return link


def by_bind_mount(filer, data):
    mounts.mount(data, point := filer.home / "srv/again", "--bind")
    return point


def by_directory_inside(filer, data):
    (data / "inner").mkdir()
    return data / "inner"


def by_bind_mount_of_a_part(filer, data):
    return by_bind_mount(filer, by_directory_inside(filer, data))


def by_whole_disk(filer, data):
    return filer.disk


def by_directory_above_the_mount(filer, data):
    return data.parent


@pytest.mark.parametrize("second", [by_same_path, by_bind_mount])
def test_the_last_share_of_a_subvolume_takes_the_files(filer, adopt, real_cloud, second):
    user, data = real_cloud.demo, filer.add_subvolume("data")
    other = export(2, second(filer, data), "/readonly", "RO")
    filer.exports.write_text(export(1, data, "/data") + other)
    adopted = adopt("data", "readonly")
    user.remove(adopted.shares["readonly"])
    assert adopted.access("readonly") is None
    assert (adopted.note("data"), adopted.access("data")) == ("data", "rw")
    user.remove(adopted.shares["data"])
    assert not (filer.disk / "data").exists()


@pytest.mark.parametrize(
    "second",
    [
        by_same_path,
        *(
            pytest.param(each, marks=pytest.mark.slow)
            for each in (
                *(by_link, by_bind_mount, by_directory_inside, by_bind_mount_of_a_part),
                *(by_whole_disk, by_directory_above_the_mount),
            )
        ),
    ],
)
def test_an_export_that_is_not_managed_keeps_its_files(filer, adopt, real_cloud, second):
    data = filer.add_subvolume("data")
    own = export(1, data, "/data")
    filer.exports.write_text(own + export(2, second(filer, data), "/other"))
    adopted = adopt("data")
    assert "also served by the export /other" in refusal(
        real_cloud, adopted.shares["data"], "delete"
    )
    assert (adopted.note("data"), adopted.access("data")) == ("data", "rw")

    filer.exports.write_text(own)
    real_cloud.demo.remove(adopted.shares["data"])
    assert not (filer.disk / "data").exists()


def test_shared_files_are_not_reverted_shrunk_or_moved(filer, adopt, real_cloud):
    cloud, data = real_cloud, filer.add_subvolume("data")
    filer.exports.write_text(export(1, data, "/data") + export(2, data, "/readonly", "RO"))
    adopted = adopt()
    large, small = adopted.manage("data", size=5), adopted.manage("readonly", size=2)
    cloud.demo.act(small, "extend", {"new_size": 3})
    cloud.demo.wait(small, "available")
    assert btrfs.usage(data).limit == 5 * GIB

    snapshot = make.make_snapshot(cloud.demo, small)
    (data / "note").write_text("later")
    assert "not reverted" in refusal(cloud, small, "revert", {"snapshot_id": id_in(snapshot)})
    assert cloud.demo.get(snapshot)["status"] == "available"
    assert "not shrunk" in refusal(cloud, large, "shrink", {"new_size": 1})
    for by_host in (False, True):
        move = make.migration_to("beta#pool1", force_host_assisted_migration=by_host)
        assert "export /readonly" in refusal(cloud, large, "migration_start", move)
    assert (adopted.note("data"), adopted.access("data")) == ("later", "rw")
    assert btrfs.usage(data).limit == 5 * GIB


def test_a_subvolume_inside_a_share_and_an_exported_snapshot_are_kept(filer, adopt, real_cloud):
    data = filer.add_subvolume("data")
    programs.run("btrfs", "subvolume", "create", data / "inner")
    mounts.mount(filer.disk / "monday", monday := filer.home / "srv/monday", "--bind")
    with filer.exports.open("a") as file:
        file.write(export(1, data, "/data") + export(2, monday, "/a") + export(3, monday, "/b"))
    adopted = adopt("data", "office/projects")
    assert "lose the subvolume data/inner" in refusal(real_cloud, adopted.shares["data"], "delete")
    for by_host in (False, True):
        move = make.migration_to("beta#pool1", force_host_assisted_migration=by_host)
        why = refusal(real_cloud, adopted.shares["data"], "migration_start", move)
        assert "lose the subvolume data/inner" in why
    assert adopted.note("data") == "data"

    body = {"share_id": id_in(adopted.shares["office/projects"]), "provider_location": "monday"}
    snapshot = make.manage(real_cloud.admin, make.SNAPSHOTS, body)
    assert "also served by the export /b" in refusal(real_cloud, snapshot, "delete")
    assert adopted.note("b") == "projects"


@pytest.mark.slow
def test_what_another_server_exports_is_kept(filer, adopt, real_cloud, tmp_path):
    data = filer.add_subvolume("data")
    filer.exports.write_text(export(1, data, "/data"))
    share = adopt("data").shares["data"]
    with hand_made.built(tmp_path / "second") as second:
        second.exports.write_text(export(1, data, "/elsewhere"))
        namespaces.configure(second.name, "link add name eth0 type veth peer name eth1")
        second.serve()
        assert "/elsewhere of another NFS server" in refusal(real_cloud, share, "delete")

    places = ("private dir", "lock directory", "state directory", "cache directory")
    (state := filer.home / "samba").mkdir()
    settings = [f"{name} = {state}" for name in (*places, "pid directory", "ncalrpc dir")]
    lines = ["[global]", *settings, "[homes]", f"path = {data}/%U", ""]
    (config := state / "smb.conf").write_text("\n".join(lines))
    smbd = ("smbd", "--daemon", f"--log-basename={state}", "-s", config)
    subprocess.run([*namespaces.enter(filer.name), *smbd], timeout=60, check=True)
    until((state / "smbd.pid").exists, "Samba")
    assert "the SMB share homes" in refusal(real_cloud, share, "delete")
    assert (data / "note").read_text() == "data"


def test_a_server_that_is_unreadable_for_a_moment_is_read_again(
    filer, adopt, real_cloud, monkeypatch
):
    data = filer.add_subvolume("data")
    filer.exports.write_text(export(1, data, "/data") + export(2, data, "/other"))
    share, read = adopt("data").shares["data"], other_exports._of_own_server

    def failing_once(*_):
        monkeypatch.setattr(other_exports, "_of_own_server", read)
        raise OSError("Invalid argument")

    monkeypatch.setattr(other_exports, "_of_own_server", failing_once)
    assert "also served by the export /other" in refusal(real_cloud, share, "delete")


@alone
def test_in_doubt_the_files_stay(filer, adopt, real_cloud):
    data, other = filer.add_subvolume("data"), filer.add_subvolume("other")
    filer.exports.write_text(own := export(1, data, "/data"))
    share = adopt("data").shares["data"]
    for text, reason in [
        (export(1, other, "/data"), f"now serves {other}"),
        (own + export(2, "/nowhere", "/a") + export(2, data, "/b"), "served by the export /b"),
        (own * 2, "Export_Id 1 more than once"),
        ('%include "missing.conf"\n', "missing.conf cannot be read"),
    ]:
        filer.exports.write_text(text)
        with pytest.raises(Refused, match=reason):
            real_cloud.demo.remove(share)
        assert real_cloud.demo.get(share)["status"] == "available"
        assert [(each / "note").read_text() for each in (data, other)] == ["data", "other"]
    assert "cannot be listed" in str(real_cloud.audit().unmanaged)
