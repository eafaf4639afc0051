"""Snapshots appear to SMB clients as Previous Versions, under the share's own rules."""

from datetime import datetime

import pytest

from skerry.core.errors import DriverError
from skerry.host import daemons
from tests.share import factories as make
from tests.share.drivers.btrfs.sizes.helpers import df
from tests.share.drivers.btrfs.smb.helpers import notes, versions
from tests.share.file_clients import server_processes, subvolume_of
from tests.support.scenarios import id_in

CIFS = {"share_proto": "CIFS"}


def snapshot_with(cloud, share, text):
    (subvolume_of(cloud, share) / "note").write_text(text)
    return make.make_snapshot(cloud.demo, share)


def test_each_snapshot_is_a_version_until_it_is_deleted(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    share, other = make.make_share(user, **CIFS), make.make_share(user, **CIFS)
    login = ("alice", make.allow(user, share, "alice", kind="user")["access_key"])
    export = make.export_of(user, share)
    host.write(export, "note", "first", login)
    assert versions(host, export, login) == []
    first = make.make_snapshot(user, share)
    snapshot_with(real_cloud, share, "second")
    host.write(export, "note", "now", login)
    assert notes(host, export, login) == ["first", "second"]
    assert df(host, export, login) == (1024, 0)  # Its script runs as the user.

    oldest = versions(host, export, login)[0]
    assert (
        oldest == f"{datetime.fromisoformat(user.get(first)['created_at']):@GMT-%Y.%m.%d-%H.%M.%S}"
    )
    with pytest.raises(DriverError):
        host.write(export, f"{oldest}/note", "changed", login)
    assert (host.read(export, "note", login), notes(host, export, login)[0]) == ("now", "first")

    for gone in (first, other):
        user.remove(gone)
    assert notes(host, export, login) == ["second"]
    daemons.terminate(server_processes(real_cloud, "smbd"))
    real_cloud.run_periodic()
    assert notes(host, export, login) == ["second"]


def test_a_version_shows_nothing_that_the_rules_would_not(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    share, closed = make.make_share(user, **CIFS), make.make_share(user, **CIFS)
    rule = make.allow(user, share, "alice", "ro", kind="user")
    alice = ("alice", rule["access_key"])
    bob = ("bobby", make.allow(user, closed, "bobby", kind="user")["access_key"])
    snapshot_with(real_cloud, closed, "secret")
    export, closed_export = make.export_of(user, share), make.export_of(user, closed)
    (closed_version,) = versions(host, closed_export, bob)

    # A migration or a clone can bring links, and files that only their owner may read.
    top, disk = subvolume_of(real_cloud, share), subvolume_of(real_cloud, closed).parents[1]
    (theirs,) = disk.glob("skerry-snapshots/*")
    inside = f"/snapshots-{disk.name}/{theirs.name}"
    links = {"up": f"../{theirs.name}", "abs": inside, "file": f"{inside}/note"}
    for name, target in links.items():
        (top / name).symlink_to(target)
    (top / "private").touch(mode=0o600)
    real_cloud.clock.advance(seconds=60)
    snapshot_with(real_cloud, share, "open")
    (version,) = versions(host, export, alice)
    assert host.read(export, f"{version}/note", alice) == "open"

    ways = ("up/note", "abs/note", "file", "private", f"../{theirs.name}/note")
    for path in (*(f"{version}/{way}" for way in ways), f"{closed_version}/note", "abs/note"):
        with pytest.raises(DriverError, match="NT_STATUS"):
            host.read(export, path, alice)
    for login in (bob, None):
        with pytest.raises(DriverError, match="ACCESS_DENIED"):
            host.read(export, f"{version}/note", login)
    make.deny(user, share, rule)
    with pytest.raises(DriverError, match="NT_STATUS"):
        host.read(export, f"{version}/note", alice)


def test_a_replica_has_the_versions_under_their_own_times(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    make.allow(user, share := make.make_replicated(real_cloud, **CIFS), host.ip)
    real_cloud.clock.advance(minutes=2)
    snapshot_with(real_cloud, share, "then")
    names = versions(host, make.export_of(user, share))
    replica = make.make_replica(user, share, availability_zone="az2")
    user.act(replica, "promote", {})
    real_cloud.settle()
    assert make.active_replica(user, share) == replica
    export = make.export_of(user, share)
    assert (versions(host, export), notes(host, export)) == (names, ["then"])


def test_a_group_snapshot_is_a_version_and_a_revert_keeps_the_versions(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    group = make.make_group(user)
    make.allow(user, share := make.make_share(user, share_group_id=id_in(group), **CIFS), host.ip)
    host.write(export := make.export_of(user, share), "note", "together")
    make.make_group_snapshot(user, group)
    assert notes(host, export) == ["together"]
    snapshot = snapshot_with(real_cloud, share, "alone")
    user.act(share, "revert", {"snapshot_id": id_in(snapshot)})
    user.wait(share, "available")
    assert notes(host, export) == ["together", "alone"]
