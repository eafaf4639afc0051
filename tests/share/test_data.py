"""Sizes, snapshots and clones on btrfs, and servers that come back."""

import errno
import os
from pathlib import Path

import pytest

from skerry.core.fields import GIB
from skerry.host import btrfs, daemons
from tests.share.factories import allow, export_of, isolated, make_share, make_snapshot
from tests.share.hosts import server_processes, subvolume_of, visiting
from tests.support.machine import sweep
from tests.support.scenarios import id_in

PROTOCOLS = pytest.mark.parametrize("protocol", ["NFS", "CIFS"])


def fits(path, gib):
    with path.open("wb") as file:
        try:
            os.posix_fallocate(file.fileno(), 0, int(gib * GIB))
        except OSError as error:
            if error.errno != errno.EDQUOT:
                raise
            path.unlink()
            return False
    return True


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
def test_a_revert_brings_back_the_content_and_the_size(real_cloud, visit, protocol):
    user, host = real_cloud.demo, visit()
    allow(user, share := make_share(user, share_proto=protocol), host.ip)
    host.write(export := export_of(user, share), "note", "then")
    snapshot = make_snapshot(user, share)
    (subvolume_of(real_cloud, share) / "note").write_text("now!")
    resize(user, share, "extend", 2)
    user.act(share, "revert", {"snapshot_id": id_in(snapshot)})
    assert user.wait(share, "available")["size"] == 1
    assert (host.read(export, "note"), host.access(export)) == ("then", "rw")
    assert not fits(subvolume_of(real_cloud, share) / "big", 1.1)


def test_a_servers_daemons_see_only_its_own_data(real_cloud):
    shares = [make_share(user) for user in (real_cloud.demo, real_cloud.stranger)]
    places = [subvolume_of(real_cloud, share) for share in shares]
    assert btrfs.fsid(places[0]) != btrfs.fsid(places[1])
    for ganesha in server_processes(real_cloud, "ganesha.nfsd"):
        seen = Path(f"/proc/{ganesha.pid}/root{real_cloud.state.path}")
        assert [path.name for path in seen.iterdir()] == ["shares"]
        assert len(list(seen.glob("shares/*/servers/*/exports/*"))) == 1
        assert not list(seen.glob("shares/*/pools"))
    assert len(server_processes(real_cloud, "ganesha.nfsd")) == 2


@pytest.mark.parametrize(("protocol", "program"), [("NFS", "ganesha.nfsd"), ("CIFS", "smbd")])
def test_a_daemon_that_dies_is_restarted(real_cloud, visit, protocol, program):
    user, host = real_cloud.demo, visit()
    allow(user, share := make_share(user, share_proto=protocol), host.ip)
    host.write(export := export_of(user, share), "note", "kept")
    for process in (killed := server_processes(real_cloud, program)):
        process.kill()
    daemons.terminate(killed)
    assert host.access(export) is None
    real_cloud.run_periodic()
    assert host.read(export, "note") == "kept"


def test_after_a_reboot_every_export_is_back(real_cloud):

    user = real_cloud.demo
    network = isolated(user)
    nfs, cifs = (make_share(user, share_proto=each, **network) for each in ("NFS", "CIFS"))
    allow(user, nfs, "10.0.0.0/24")
    login = ("alice", allow(user, cifs, "alice", kind="user")["access_key"])
    for share in (nfs, cifs):
        (subvolume_of(real_cloud, share) / "note").write_text("kept")
    real_cloud.stop()
    sweep(real_cloud.state.path)
    real_cloud.start()
    with visiting(real_cloud, "net") as host:
        assert host.read(export_of(user, nfs), "note") == "kept"
        assert host.read(export_of(user, cifs), "note", login) == "kept"
    assert not fits(subvolume_of(real_cloud, nfs) / "big", 1.1)
