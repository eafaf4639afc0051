"""Backups, saves of the records, imports and prunes that overlap."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.backup.lookup import finished_copies
from skerry.cli.client import until
from skerry.node import backup as records
from tests.schedule.factories import make_schedule
from tests.support.scenarios import id_in
from tests.volume.factories import BACKUPS, make_backup, make_volume, request_backup, restore


def stored(cloud, **equal):
    with cloud.node.db.read() as tx:
        return {copy.backup_id for copy in finished_copies(tx, **equal)}


@pytest.fixture
def slow_saves(cloud, monkeypatch):
    """Yield the backups that each save of the records has known of, and an event that ends it."""
    collect, known, may_end = records.collect, [], threading.Event()

    def slowly(*arguments):
        collect(*arguments)
        known.append(stored(cloud))
        may_end.wait(60)

    monkeypatch.setattr(records, "collect", slowly)
    yield known, may_end
    may_end.set()


def test_a_backup_that_ends_while_the_records_are_saved_is_in_later_ones(cloud, slow_saves):
    (known, may_end), user = slow_saves, cloud.demo
    request_backup(user, make_volume(user))
    until(lambda: known, "the first save")
    second = id_in(request_backup(user, make_volume(user)))
    until(lambda: second in stored(cloud), "the second backup's data")
    may_end.set()
    cloud.settle()
    assert second in known[-1]


def test_first_backups_that_overlap_are_of_one_cloud(cloud, slow_saves):
    known, may_end = slow_saves
    request_backup(cloud.demo, make_volume(cloud.demo))
    until(lambda: known, "the first save")
    cloud.admin.act(make_schedule(cloud.admin, "backup", None), "run")
    until(lambda: stored(cloud, kind="images"), "the images")
    may_end.set()
    cloud.settle()
    tags = [each.tags for each in cloud.node.backups.repository.snapshots()]
    assert len({each[kind] for each in tags for kind in each.keys() & {"records", "images"}}) == 1


@pytest.fixture
def begin_prune(cloud, monkeypatch):
    """Yield a call that returns once a prune has chosen what to remove. Its result ends that."""
    repository, has_begun, may_end = (
        cloud.node.backups.repository,
        *(threading.Event() for _ in "ab"),
    )
    remove = repository.remove

    def slowly(*arguments):
        has_begun.set()
        may_end.wait(60)
        remove(*arguments)

    def begin():
        pruning = threads.submit(cloud.run_periodic)
        assert has_begun.wait(60)
        return lambda: may_end.set() or pruning.result()

    monkeypatch.setattr(repository, "remove", slowly)
    with ThreadPoolExecutor() as threads:
        yield begin
        may_end.set()


def test_a_backup_that_has_stalled_and_ends_during_a_prune_is_kept(cloud, begin_prune):
    user = cloud.demo
    with cloud.hanging("backup.store", times=1):
        backup = request_backup(user, make_volume(user))
        cloud.await_faults()
        cloud.clock.advance(minutes=3)
        end_prune = begin_prune()
    user.wait(backup, "available")
    end_prune()
    assert user.get(restore(user, backup))["status"] == "available"


def test_a_backup_that_is_being_pruned_cannot_be_imported(cloud, begin_prune):
    admin = cloud.admin
    record = admin.get(f"{(backup := make_backup(admin, make_volume(admin)))}/export_record")
    admin.remove(backup)
    end_prune = begin_prune()
    wanted = {"backup-record": record}
    assert "being removed" in admin.refused(409, "POST", f"{BACKUPS}/import_record", **wanted)
    end_prune()
