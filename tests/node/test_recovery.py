"""Backups, repairs, and failures of the machine."""

import stat
import tarfile

import pytest
import sqlalchemy as sa

from skerry.cli import backups
from skerry.cli.client import Refused
from skerry.cluster.tables import KEYS
from skerry.core.errors import Conflict, DriverError, Invalid
from skerry.host import btrfs, mounts, programs
from skerry.node import migrations, repair
from tests.share import factories as make
from tests.share.factories import SHARES
from tests.share.file_clients import subvolume_of
from tests.support.cloud import LocalCloud
from tests.support.scenarios import id_in


def test_a_backup_of_a_running_cloud_brings_back_its_records_and_its_work(
    cloud_on_each_database, tmp_path
):
    cloud, file = cloud_on_each_database, tmp_path / "backup.tar.gz"
    user, kept = cloud.demo, make.make_share(cloud.demo, name="before")
    with cloud.paused():
        pending = make.request_share(user)
        backups.backup(cloud.state.path, file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    user.put(kept, share={"name": "after"})
    user.wait(pending, "available")
    passwords = cloud.state.clouds_yaml.read_text()
    cloud.stop()
    cloud.state.clouds_yaml.unlink()
    backups.restore(cloud.state.path, file)
    cloud.start()
    assert (user.get(kept)["name"], cloud.state.clouds_yaml.read_text()) == ("before", passwords)
    user.wait(pending, "available")
    assert len(list(cloud.state.path.glob("backups/before-restore-*"))) == 1


def test_a_restore_removes_the_tables_that_are_later_than_the_backup(
    cloud_on_each_database, tmp_path
):
    """The migration that adds such a table runs again after the restore, and must not find it."""
    cloud, file = cloud_on_each_database, tmp_path / "backup.tar.gz"
    with cloud.node.db.write() as tx:
        KEYS.sql.drop(tx.connection)
    backups.backup(cloud.state.path, file)
    with cloud.node.db.write() as tx:
        KEYS.sql.create(tx.connection)
    cloud.stop()
    backups.restore(cloud.state.path, file)
    cloud.start()
    with cloud.node.db.write() as tx:
        assert not sa.inspect(tx.connection).has_table(KEYS.sql.name)
        KEYS.sql.create(tx.connection)


def test_what_is_newer_than_a_restored_database_is_kept_and_can_be_managed(any_cloud, tmp_path):
    cloud, admin = any_cloud, any_cloud.admin
    older = make.make_share(admin, availability_zone="az2")
    backups.backup(cloud.state.path, file := tmp_path / "backup.tar.gz")
    export = make.export_of(admin, make.make_share(admin, availability_zone="az2"))
    cloud.stop()
    cloud.state.database.write_bytes(b"Not a database at all.")
    backups.restore(cloud.state.path, file)
    cloud.start()
    admin.remove(older)
    cloud.run_periodic()
    assert [finding.problem for finding in repair.run(cloud.node)] == ["leaked"]
    make.manage(
        admin, SHARES, {"service_host": "skerry@delta", "protocol": "NFS", "export_path": export}
    )


def test_a_wrong_backup_changes_nothing(cloud, tmp_path):
    share = make.make_share(cloud.demo)
    backups.backup(cloud.state.path, whole := tmp_path / "whole")
    with pytest.raises(Conflict, match="exists already"):
        backups.backup(cloud.state.path, whole)
    (tmp_path / "half").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    with tarfile.open(tmp_path / "later", "w") as later:
        (tmp_path / "format").write_text("9999")
        for name in ("format", "database"):
            later.add(tmp_path / "format", name)
    for name, cause in [("half", "not a whole backup"), ("later", "from a later release")]:
        with pytest.raises(Invalid, match=cause):
            backups.restore(cloud.state.path, tmp_path / name)
    assert cloud.demo.get(share)["status"] == "available"


def test_the_database_is_backed_up_before_a_migration(cloud, monkeypatch):
    cloud.restart()
    assert not (cloud.state.path / "backups").exists()
    monkeypatch.setattr(migrations, "REVISIONS", [*migrations.REVISIONS, "9999"])
    cloud.restart()
    (file,) = cloud.state.path.glob("backups/before-migration-*")
    with tarfile.open(file) as archive:
        assert archive.extractfile("database").read(6) == b"SQLite"


def test_an_audit_looks_again_at_what_vanished_under_it(cloud, monkeypatch):
    make.make_share(cloud.demo, availability_zone="az2")
    driver = cloud.node.shares.pools.backends["delta"].driver
    inventory, failures = driver.inventory, [FileNotFoundError(), DriverError("btrfs failed.")]

    def vanishing():
        yield from inventory()
        if failures:
            raise failures.pop()

    monkeypatch.setattr(driver, "inventory", vanishing)
    assert (cloud.audit().findings, failures) == ([], [])


def test_repair_recounts(cloud):
    make.make_share(cloud.demo)
    with cloud.node.db.write() as tx:
        tx.execute(sa.text("UPDATE counters SET used = 7 WHERE resource = 'share.shares'"))
    assert {finding.problem for finding in repair.run(cloud.node)} == {"miscounted"}


def fill(directory):
    programs.run("dd", "if=/dev/zero", f"of={directory / 'filler'}", "bs=4k", accept=(1,))
    return directory / "filler"


@pytest.mark.root
def test_a_full_disk_under_the_database_refuses_and_loses_nothing(state_dir):
    mounts.mount("tmpfs", state_dir, "--types", "tmpfs", "--options", "size=64m")
    cloud = LocalCloud(state_dir, ["share.quota.share_networks=-1"], simulate=True)
    cloud.start()
    try:
        user, filler, acknowledged = cloud.demo, fill(state_dir), 0
        while (reply := user.send("POST", make.SHARE_NETWORKS, share_network={})).is_success:
            acknowledged += 1
        assert (reply.status_code, "disk is full" in reply.text) == (503, True)
        assert len(user.get(make.SHARE_NETWORKS)) == acknowledged
        filler.unlink()
        make.make_share(user)
        assert cloud.audit().findings == []
    finally:
        cloud.close()


def test_a_full_disk_under_a_share_pool_refuses_and_loses_nothing(real_cloud):
    user, pool = real_cloud.demo, real_cloud.state.path / "shares/delta/pools/pool1"
    mounts.mount("tmpfs", pool, "--types", "tmpfs", "--options", "size=200m")
    share = make.make_share(user, availability_zone="az2")
    (note := subvolume_of(real_cloud, share) / "note").write_text("kept")
    btrfs.commit(note.parent)
    filler = fill(pool)
    real_cloud.node.stats_pollers.refresh()
    with pytest.raises(Refused, match="has no room for 1 GiB"):
        make.make_share(user, availability_zone="az2")
    filler.unlink()
    real_cloud.node.stats_pollers.refresh()
    make.make_share(user, availability_zone="az2")
    assert (note.read_text(), user.messages(id_in(share))) == ("kept", [])
