"""Sizes, clones and reverts on btrfs."""

import os

import pytest

from skerry.core.fields import GIB
from skerry.host import btrfs
from tests.share.drivers.btrfs.helpers import fits
from tests.share.factories import allow, export_of, make_share, make_snapshot
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in

PROTOCOLS = pytest.mark.parametrize("protocol", ["NFS", "CIFS"])


def resize(user, share, action, size):
    user.act(share, action, {"new_size": size})
    return user.wait(share, "available")["size"]


def test_a_size_is_enforced_and_a_shrink_loses_nothing(real_cloud):
    user = real_cloud.demo
    file = subvolume_of(real_cloud, share := make_share(user)) / "big"
    assert not fits(file, 1.1)
    assert resize(user, share, "extend", 3) == 3
    assert fits(file, 1.1)
    assert resize(user, share, "shrink", 1) == 3
    assert "possible data loss" in user.messages(id_in(share))[0]
    assert file.stat().st_size > GIB
    assert resize(user, share, "shrink", 2) == 2
    assert not fits(file.with_name("more"), 1)


@pytest.mark.parametrize("zone", ["az1", "az2"])
def test_a_clone_has_the_snapshots_bytes_and_its_own_limit(real_cloud, zone):
    user = real_cloud.demo
    source = subvolume_of(real_cloud, share := make_share(user, availability_zone="az1"))
    (source / "data").write_bytes(data := os.urandom(2**20))
    snapshot = make_snapshot(user, share)
    (source / "data").write_bytes(b"later")
    clone = make_share(user, snapshot_id=id_in(snapshot), availability_zone=zone)
    copy = subvolume_of(real_cloud, clone)
    assert (btrfs.fsid(copy) == btrfs.fsid(source)) == (zone == "az1")
    for path in (snapshot, share):
        user.remove(path)
    assert (copy / "data").read_bytes() == data
    assert not fits(copy / "big", 1.1)


@PROTOCOLS
def test_a_revert_brings_back_the_content_and_the_size(real_cloud, add_client, protocol):
    user, host = real_cloud.demo, add_client()
    allow(user, share := make_share(user, share_proto=protocol), host.ip)
    host.write(export := export_of(user, share), "note", "then")
    snapshot = make_snapshot(user, share)
    (subvolume_of(real_cloud, share) / "note").write_text("now!")
    resize(user, share, "extend", 2)
    user.act(share, "revert", {"snapshot_id": id_in(snapshot)})
    assert user.wait(share, "available")["size"] == 1
    assert (host.read(export, "note"), host.access(export)) == ("then", "rw")
    assert not fits(subvolume_of(real_cloud, share) / "big", 1.1)
