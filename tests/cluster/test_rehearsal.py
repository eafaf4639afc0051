"""A write that runs beside another node's, and commits only if that made no difference."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psycopg
import pytest

from skerry.cli.client import until
from skerry.core import counters, events
from skerry.core.counters import Account
from skerry.core.database import Database
from skerry.core.postgresql import Postgresql
from skerry.core.rehearsal import Overtaken, Rehearsal
from skerry.image.tables import IMAGES
from skerry.storage.disks import DiskUser, SharedDisks
from skerry.storage.tables import pool_account
from skerry.volume.tables import VOLUMES
from tests.image import factories as images
from tests.share import scenarios as share_scenarios
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = pytest.mark.slow

ALPHA, BETA = (pool_account("volume", f"{name}#pool1") for name in ("alpha", "beta"))
MINE, THEIRS = Account("test:mine", "things"), Account("test:theirs", "things")


@pytest.fixture
def cloud(open_cloud, database):
    with open_cloud(f"database={database}", "volume.quota.volumes=2", simulate=True) as opened:
        yield opened


@pytest.fixture
def rival(cloud, database):
    """Another node's connections."""
    with closing(Database(database, cloud.clock)) as db:
        yield db


@pytest.fixture
def contended(monkeypatch):
    monkeypatch.setattr(Postgresql, "is_contended", True)


@pytest.fixture
def race(cloud, rival, contended, monkeypatch):
    """Give a request's reply, and whether a change at the end of its rehearsal overtook it.

    Unless `send` makes another, the request creates a volume.
    """
    perform, changes, overtaken = Rehearsal.perform, [], []
    assert cloud.demo

    def change_and_perform(rehearsal, connection, lock):
        connection.connection.rollback()  # As `perform` does first. It frees the rows.
        with rival.write() as tx:
            changes.pop()(tx)
        try:
            return perform(rehearsal, connection, lock)
        except Overtaken:
            overtaken.append(True)
            raise

    def run(change, send=None, **volume):
        changes.append(change)
        create = partial(cloud.demo.send, "POST", volumes.VOLUMES, volume={"size": 1, **volume})
        with monkeypatch.context() as patch:
            patch.setattr(Rehearsal, "perform", change_and_perform)
            reply = (send or create)()
        assert not changes
        return reply, bool(overtaken)

    return run


@pytest.fixture
def charge(rival):
    """Make a change that charges an account. The charge is taken back before the audit."""
    made = {}

    def add(account, amount, tx):
        counters.add(tx, {account: amount})
        made[account] = -amount

    yield lambda account, amount: partial(add, account, amount)
    with rival.write() as tx:
        counters.add(tx, made)


def stored(cloud, reply):
    with cloud.node.db.read() as tx:
        return VOLUMES.get(tx, reply.json()["volume"]["id"])


def test_a_write_is_rehearsed_only_after_one_has_had_to_wait(cloud, database):
    def is_rehearsed(transaction):
        with transaction as tx:
            counters.read(tx)
            return tx.rehearsal is not None

    write = partial(cloud.node.db.write_repeatable, is_rehearsed)
    assert not write()
    with psycopg.connect(database, autocommit=True) as other, ThreadPoolExecutor(1) as thread:
        with other.transaction():
            other.execute("SELECT pg_advisory_xact_lock(hashtext('skerry'))")
            waiting = thread.submit(write)
            query = "SELECT FROM pg_locks WHERE NOT granted"
            until(lambda: other.execute(query).rowcount, "the write to wait")
        assert not waiting.result()
    assert write()


@pytest.mark.usefixtures("contended")
def test_two_writes_run_at_once_and_only_one_of_them_can_break_a_rule(cloud, rival):
    """Each may add one thing if there is none. Neither changes a row that the other does."""
    both_have_read, looks = threading.Barrier(2, timeout=30), []

    def add_the_only(account, transaction):
        with transaction as tx:
            looks.append(found := counters.read(tx, [MINE.scope, THEIRS.scope]))
            if tx.rehearsal:
                both_have_read.wait()
            if not found:
                counters.add(tx, {account: 1})

    with ThreadPoolExecutor(2) as threads:
        for done in [
            threads.submit(db.write_repeatable, partial(add_the_only, account))
            for db, account in ((cloud.node.db, MINE), (rival, THEIRS))
        ]:
            done.result()
    with rival.write() as tx:
        added = counters.read(tx, [MINE.scope, THEIRS.scope])
        counters.add(tx, counters.difference(added, {}))
    assert (len(added), looks) == (1, [{}, {}, added])


@pytest.mark.usefixtures("contended")
def test_a_rehearsal_does_not_wait_for_a_row(cloud, rival):
    is_under_the_lock = threading.Event()

    def take_back(transaction):
        with transaction as tx:
            if tx.rehearsal is None:
                is_under_the_lock.set()
            counters.add(tx, {MINE: -1})

    with ThreadPoolExecutor(1) as thread:
        with rival.write() as tx:
            counters.add(tx, {MINE: 1})
            done = thread.submit(cloud.node.db.write_repeatable, take_back)
            assert is_under_the_lock.wait(30)
        done.result()


def test_a_create_in_another_pool_and_project_makes_no_difference(cloud, race, charge):
    earlier = volumes.make_volume(cloud.demo)

    def elsewhere(tx):
        charge(BETA, 1)(tx)
        events.emit(tx, "rival", VOLUMES.get(tx, id_in(earlier)))

    reply, was_overtaken = race(elsewhere, availability_zone="az1")
    assert (reply.status_code, was_overtaken) == (202, False)
    cloud.settle()
    assert stored(cloud, reply).status == "available"
    with cloud.node.db.read() as tx:
        newest = [event["event_type"] for event in events.latest(tx, 3)]
    assert newest == ["volume.create.end", "volume.create.start", "rival"]


def test_quota_that_has_gone_meanwhile_is_not_used(cloud, race, charge):
    project_id = cloud.demo.project_id
    reply, was_overtaken = race(charge(Account(f"project:{project_id}", "volume.volumes"), 2))
    assert (reply.status_code, was_overtaken) == (413, True)


def test_a_pool_that_has_filled_meanwhile_is_not_used(cloud, race, charge):
    reply, was_overtaken = race(charge(ALPHA, 10**9))
    assert (stored(cloud, reply).pool, was_overtaken) == ("beta#pool1", True)


def test_a_disk_that_has_filled_meanwhile_is_not_used(cloud, race, charge, monkeypatch):
    users = [DiskUser(each.scope, each, "skerry", 1, 100, 100, 1) for each in (ALPHA, BETA)]
    monkeypatch.setattr(SharedDisks, "by_disk", lambda _: {("skerry", 1): users})
    reply, was_overtaken = race(charge(BETA, 100), availability_zone="az1")
    assert (stored(cloud, reply).status, was_overtaken) == ("error", True)


def test_a_source_that_has_changed_meanwhile_is_not_cloned(cloud, race):
    source_id = id_in(volumes.make_volume(cloud.demo))

    def fail_source(tx):
        VOLUMES.update(tx, VOLUMES.get(tx, source_id), status="error")

    reply, was_overtaken = race(fail_source, source_volid=source_id)
    assert (reply.status_code, was_overtaken) == (400, True)


@pytest.mark.usefixtures("contended")
def test_a_write_that_begins_by_comparing_pools_is_stored(cloud):
    share_id = share_scenarios.manage_share.arrange(cloud)()
    cloud.admin.wait(f"{share_scenarios.SHARES}/{share_id}", "available")


@pytest.mark.usefixtures("contended")
def test_what_a_savepoint_takes_back_is_not_stored(cloud, rival):
    def add_one_of_two(transaction):
        with transaction as tx:
            with tx.dry_run() as trial:
                counters.add(trial, {THEIRS: 1})
            counters.add(tx, {MINE: 1})
            return tx.rehearsal is not None

    assert cloud.node.db.write_repeatable(add_one_of_two)
    with rival.write() as tx:
        assert counters.read(tx, [MINE.scope, THEIRS.scope]) == {MINE: 1}
        counters.add(tx, {MINE: -1})


def test_an_upload_to_an_image_that_has_gone_meanwhile_leaves_no_file(cloud, race):
    image = images.queue_image(cloud.demo)
    reply, was_overtaken = race(IMAGES.delete_all, partial(images.upload, cloud.demo, image, b"x"))
    assert (reply.status_code, was_overtaken) == (404, True)
    assert list(cloud.node.images.directory.glob("*")) == []
