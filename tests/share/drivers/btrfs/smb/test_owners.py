"""Whose files are on an SMB share."""

import os

from tests.share.factories import (
    allow,
    export_of,
    make_replica,
    make_replicated,
    make_share,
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
