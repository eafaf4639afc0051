"""Whose files are on an SMB share."""

import os
import stat

import pytest

from skerry.cli.client import until
from tests.share.factories import (
    allow,
    export_of,
    make_replica,
    make_replicated,
    make_share,
    migration_to,
)
from tests.share.file_clients import subvolume_of


def sign_in(user, share, name):
    return name, allow(user, share, name, kind="user")["access_key"]


def test_a_file_belongs_to_its_writer_on_every_replica(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    share = make_replicated(real_cloud, share_proto="CIFS")
    alice, bertha = sign_in(user, share, "alice"), sign_in(user, share, "bertha")
    host.write(export_of(user, share), "first", "by alice", alice)
    host.write(export_of(user, share), "second", "by bertha", bertha)
    host.write(export_of(user, share), "first", "changed by bertha", bertha)

    user.act(make_replica(user, share, availability_zone="az2"), "promote")
    real_cloud.settle()
    host.write(export_of(user, share), "third", "by alice", alice)
    owners = {path.name: path.stat().st_uid for path in subvolume_of(real_cloud, share).iterdir()}
    assert owners["first"] == owners["third"]
    assert len({0, owners["first"], owners["second"]}) == 3


def as_the_release_left_it(cloud, mode):
    """Return a share with one file of root's, and the directory of its files."""
    files = subvolume_of(cloud, share := make_share(cloud.demo, share_proto="CIFS"))
    os.removexattr(files, "trusted.skerry.owners")
    (files / "old").write_text("by root")
    (files / "old").chmod(mode)
    return share, files


def test_files_that_were_written_as_root_stay_usable(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    for mode, stays_root in [(0o666, False), (0o600, True)]:
        share, files = as_the_release_left_it(real_cloud, mode)
        alice, export = sign_in(user, share, "alice"), export_of(user, share)
        host.write(export, "old", "changed", alice)
        host.write(export, "new", "added", alice)
        assert host.read(export, "old", alice) == "changed"
        assert ((files / "new").stat().st_uid == 0) is stays_root


@pytest.mark.parametrize("was_skerrys", [False, True])
def test_files_that_a_migration_brings_are_writable(real_cloud, add_client, was_skerrys):
    """The source is as another machine's users leave a share, which may have begun in Skerry."""
    user, admin, host = real_cloud.demo, real_cloud.admin, add_client()
    share = make_share(user, share_proto="CIFS", availability_zone="az1")
    alice, files = sign_in(user, share, "alice"), subvolume_of(real_cloud, share)
    (files / "old").write_text("by another")
    for path in (files, files / "old"):
        os.chown(path, 1234, 1234)
        path.chmod(0o750)
    if not was_skerrys:
        os.removexattr(files, "trusted.skerry.owners")
    admin.act(share, "migration_start", migration_to("delta", force_host_assisted_migration=True))
    until(lambda: admin.get(share)["task_state"] == "data_copying_completed", "the copy")
    admin.act(share, "migration_complete")
    real_cloud.settle()

    host.write(export := export_of(user, share), "old", "changed", alice)
    host.write(export, "new", "added", alice)
    assert host.read(export, "old", alice) == "changed"
    top = subvolume_of(real_cloud, share).stat()
    assert (top.st_uid, stat.S_IMODE(top.st_mode)) == (1234, 0o750)
