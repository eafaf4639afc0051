"""Starting, completing and cancelling migrations."""

import os

import pytest

from skerry.host import programs
from skerry.share.drivers.btrfs.shares import BtrfsShares
from skerry.share.operations import delete_replica_operation
from tests.share import factories as make
from tests.share.factories import export_of, migration_to
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in
from tests.support.steps import held_before

BY_HOST = {"force_host_assisted_migration": True}
BOTH_KINDS = pytest.mark.parametrize("kind", [{}, BY_HOST], ids=["driver", "host"])


def act(cloud, share, action, body=None):
    cloud.admin.act(share, f"migration_{action}", body)
    cloud.settle()
    return cloud.admin.get(share)


def populate(directory):
    (directory / "dir").mkdir(mode=0o750)
    (file := directory / "dir/data").write_bytes(os.urandom(3 * 2**20))
    os.chown(file, 1234, 5678)
    os.setxattr(file, "user.colour", b"red")
    (directory / "hard").hardlink_to(file)
    (directory / "soft").symlink_to("/etc/passwd")


def fingerprint(directory):
    """A checksum of content, owners, modes, links, times and extended attributes."""
    options = ("--sort=name", "--xattrs", "--pax-option=delete=atime,delete=ctime")
    archive = directory.parents[3] / "fingerprint.tar"
    programs.run("tar", *options, "-cf", archive, "-C", directory, "dir", "hard", "soft")
    return programs.run("sha256sum", archive).split()[0]


@pytest.fixture
def populated(real_cloud, add_client):
    """Return a share in az1 that holds files, and a host that may write to it."""
    share, host = make.make_share(real_cloud.demo, availability_zone="az1"), add_client()
    make.allow(real_cloud.demo, share, host.ip)
    populate(subvolume_of(real_cloud, share))
    return share, host


def test_driver_assisted_stays_writable_and_keeps_snapshots(real_cloud, populated):
    user, (share, host) = real_cloud.demo, populated
    before, old = fingerprint(subvolume_of(real_cloud, share)), export_of(user, share)
    snapshot = make.make_snapshot(user, share)
    promises = dict.fromkeys(("writable", "preserve_snapshots", "preserve_metadata"), True)
    act(real_cloud, share, "start", migration_to("delta", **promises))
    progress = real_cloud.admin.act(share, "migration_get_progress")
    assert (progress["task_state"], progress["total_progress"]) == (
        "migration_driver_phase1_done",
        100,
    )
    host.write(old, "late", "written meanwhile")
    view = act(real_cloud, share, "complete")
    assert (view["task_state"], view["host"]) == ("migration_success", "skerry@delta#pool1")
    assert fingerprint(subvolume_of(real_cloud, share)) == before
    assert host.read(export_of(user, share), "late") == "written meanwhile"
    assert (host.access(export_of(user, share)), host.access(old)) == ("rw", None)
    clone = make.make_share(user, snapshot_id=id_in(snapshot))
    assert fingerprint(subvolume_of(real_cloud, clone)) == before


def test_a_revocation_reaches_a_source_that_could_not_be_deleted(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    share = make.make_share(user, availability_zone="az1")
    rule, old = make.allow(user, share, host.ip), export_of(user, share)
    make.release_snapshot(real_cloud.admin, make.make_snapshot(user, share))
    act(real_cloud, share, "start", migration_to("delta"))
    assert act(real_cloud, share, "complete")["task_state"] == "migration_success"
    assert host.access(old) == "ro"
    make.deny(user, share, rule)
    assert (host.access(old), host.access(export_of(user, share))) == (None, None)


def test_host_assisted_moves_to_the_other_driver_mode(real_cloud, add_client, populated):
    user, (share, host) = real_cloud.demo, populated
    before = fingerprint(subvolume_of(real_cloud, share))
    new = {"new_share_type_id": "isolated", "new_share_network_id": make.make_share_network(user)}
    make.allow(user, share, "10.0.0.0/24")
    view = act(real_cloud, share, "start", migration_to("beta", **BY_HOST, **new))
    assert (view["task_state"], view["status"]) == ("data_copying_completed", "migrating")
    assert host.access(export_of(user, share)) == "ro"
    assert act(real_cloud, share, "complete")["share_type_name"] == "isolated"
    assert fingerprint(subvolume_of(real_cloud, share)) == before
    assert add_client("net").access(export_of(user, share)) == "rw"


@BOTH_KINDS
def test_a_cancelled_migration_leaves_the_source_whole(real_cloud, populated, kind):
    user, (share, host) = real_cloud.demo, populated
    before = (fingerprint(subvolume_of(real_cloud, share)), export_of(user, share))
    act(real_cloud, share, "start", migration_to("delta", **kind))
    view = act(real_cloud, share, "cancel")
    assert (view["task_state"], view["status"]) == ("migration_cancelled", "available")
    assert (fingerprint(subvolume_of(real_cloud, share)), export_of(user, share)) == before
    assert host.access(before[1]) == "rw"
    assert len(real_cloud.admin.get(f"{share}/instances")) == 1


@pytest.mark.parametrize("named_by", ["its own", "the partner's"])
def test_a_hint_blocks_a_migration_until_it_is_forced(any_cloud, named_by):
    user, admin = any_cloud.demo, any_cloud.admin
    partner = make.make_share(user, availability_zone="az2")
    share = make.make_share(user, scheduler_hints={"different_host": id_in(partner)})
    silent = partner if named_by == "its own" else share
    admin.request("DELETE", f"{silent}/metadata/__affinity_different_host")
    assert act(any_cloud, share, "start", migration_to("delta"))["task_state"] == "migration_error"
    assert f"different_host with share {id_in(partner)}" in user.messages(id_in(share))[0]
    act(any_cloud, share, "start", migration_to("delta", force=True))
    assert act(any_cloud, share, "complete")["host"] == admin.get(partner)["host"]


@pytest.mark.parametrize(
    ("kind", "call"), [({}, "receive"), ({}, "promote"), (BY_HOST, "fill"), (BY_HOST, "allow")]
)
def test_a_failed_migration_gives_the_share_back(cloud, kind, call):
    make.allow(
        cloud.demo, share := make.make_share(cloud.demo, availability_zone="az1"), "10.0.0.1"
    )
    cloud.fault(f"share.{call}")
    if (view := act(cloud, share, "start", migration_to("delta", **kind)))["status"] == "migrating":
        view = act(cloud, share, "complete")
    assert (view["task_state"], view["status"]) == ("migration_error", "available")
    (instance,) = cloud.admin.get(f"{share}/instances")
    assert (instance["availability_zone"], instance["cast_rules_to_readonly"]) == ("az1", False)


@BOTH_KINDS
def test_a_share_can_be_deleted_while_its_old_instance_still_is(cloud, kind):
    share = make.make_share(cloud.demo, availability_zone="az1")
    act(cloud, share, "start", migration_to("delta", **kind))
    with held_before(cloud, delete_replica_operation, "discard_replica") as arrival:
        cloud.admin.act(share, "migration_complete", None)
        arrival()
        assert cloud.admin.get(share)["task_state"] == "migration_success"
        assert cloud.demo.send("DELETE", share).status_code == 202
    cloud.settle()
    assert cloud.demo.send("GET", share).status_code == 404


def test_what_cannot_be_migrated_is_refused_at_once(cloud):
    share = make.make_share(cloud.demo, availability_zone="az1")
    make.make_snapshot(cloud.demo, share)
    only_az1 = make.make_type(cloud.admin, availability_zones="az1")
    for status, body, cause in [
        (404, migration_to("omega"), "There is no pool"),
        (409, migration_to("delta", **BY_HOST), "host-assisted migration loses"),
        (400, migration_to("delta", writable=True, **BY_HOST), "cannot promise 'writable'"),
        (400, migration_to("delta", new_share_type_id=only_az1), "It allows: az1"),
        (400, migration_to("beta", new_share_type_id="isolated"), "needs a share network"),
    ]:
        assert cause in cloud.admin.refused(status, "POST", f"{share}/action", migration_start=body)
    cloud.admin.refused(400, "POST", f"{share}/action", migration_complete=None)
    assert cloud.admin.get(share)["task_state"] is None


def test_a_cut_over_goes_on_from_files_that_were_never_exported(real_cloud, populated, monkeypatch):
    """Skerry dies once the target has its subvolume, and before that has an export id."""
    share, host = populated
    before, plainly = fingerprint(subvolume_of(real_cloud, share)), real_cloud.wrap_step
    act(real_cloud, share, "start", migration_to("delta"))

    def die(*_):
        raise SystemExit

    def twice(operation, step, work):
        if step == "cut_over":
            with monkeypatch.context() as patch:
                patch.setattr(BtrfsShares, "_export", die)
                with pytest.raises(SystemExit):
                    work()
        return plainly(operation, step, work)

    real_cloud.wrap_step = twice
    assert act(real_cloud, share, "complete")["task_state"] == "migration_success"
    assert fingerprint(subvolume_of(real_cloud, share)) == before
    assert host.access(export_of(real_cloud.demo, share)) == "rw"
