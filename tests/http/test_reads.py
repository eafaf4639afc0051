"""Reads: which run on the event loop, and what is kept in memory between them."""

import re
import threading
from contextlib import closing, contextmanager, suppress

import pytest
from msgspec import structs

from skerry.compute.tables import SERVERS
from skerry.core import row_cache
from skerry.core.database import Database
from skerry.core.sqlite import NotBrief
from skerry.http import reads
from skerry.identity.tables import TOKENS
from skerry.volume.tables import VOLUME_TYPES, VOLUMES
from tests.support.routes import furnish, targets
from tests.support.rows import multiply
from tests.support.scenarios import id_in
from tests.support.statements import overheard
from tests.volume import factories as volumes

TYPES = VOLUME_TYPES.table


@contextmanager
def readers_of(table):
    """Yield where each query of a table is made: on the "loop", or on a "thread"."""
    places = []

    def note(_connection, statement):
        if f"FROM {table.sql.name} " in statement:
            is_pooled = threading.current_thread().name.startswith("read_")
            places.append("thread" if is_pooled else "loop")

    with overheard(note):
        yield places


@contextmanager
def another_process(cloud):
    """Yield the cloud's database as another process has it, which shares no memory."""
    node = cloud.node
    with closing(Database(node.settings.database or node.state.database, cloud.clock)) as db:
        yield db


def test_a_read_that_outgrows_its_budget_is_made_again_on_a_thread(cloud, monkeypatch):
    monkeypatch.setattr(reads, "_BRIEF_SECONDS", 60)
    user, volume = cloud.demo, volumes.make_volume(cloud.demo)
    with cloud.paused():
        multiply(cloud.node.db, VOLUMES, id_in(volume), 300)
        with readers_of(VOLUMES) as places:
            assert len(user.get(f"{volumes.VOLUMES}/detail")) == 301
            assert len(user.get(f"{volumes.VOLUMES}/detail", limit=2)["volumes"]) == 2
            user.get(volume)
        with cloud.node.db.write() as tx:
            VOLUMES.delete_all(tx, VOLUMES.c.name == VOLUMES.c.id)
    assert places == ["loop", "thread", "loop", "loop"]


def test_a_route_that_took_long_starts_on_a_thread_until_it_is_quick(cloud, monkeypatch):
    user, volume = cloud.demo, volumes.make_volume(cloud.demo)
    monkeypatch.setattr(reads, "_BRIEF_SECONDS", 0)
    user.get(volume)
    monkeypatch.setattr(reads, "_BRIEF_SECONDS", 60)
    with cloud.paused(), readers_of(VOLUMES) as places:
        user.get(volume)
        user.get(volume)
        assert places == ["thread", "loop"]


def test_a_clients_regular_expression_is_not_run_on_the_event_loop(cloud):
    with cloud.paused(), readers_of(SERVERS) as places:
        cloud.demo.get("/compute/v2.1/servers", name="^web")
    assert set(places) == {"thread"}


def test_a_reader_cannot_take_an_interrupted_query_for_an_answer(cloud):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    db = cloud.node.db
    with pytest.raises(NotBrief), db.read_briefly() as tx, suppress(Exception):
        tx.connection.exec_driver_sql(endless)
    with db.read() as tx:  # The budget has not stayed with the connection.
        counted = tx.connection.exec_driver_sql(endless.replace("FROM n)", "FROM n LIMIT 99999)"))
        assert counted.scalar() == 99999


def test_what_another_process_changes_holds_at_once(cloud_on_each_database):
    cloud = cloud_on_each_database
    user, volume = cloud.demo, volumes.make_volume(cloud.demo)
    assert user.get(volume)["volume_type"] == "__DEFAULT__"
    with another_process(cloud) as db:
        with db.write() as tx:
            TYPES.update(tx, VOLUME_TYPES.default(tx), name="renamed")
        assert user.get(volume)["volume_type"] == "renamed"
        with db.write() as tx:
            TOKENS.delete_all(tx)
        user.refused(401, "GET", volume)
        user.refused(401, "DELETE", volume)


def test_a_row_that_was_missing_is_found_once_it_is_stored(cloud):
    cloud.admin.refused(404, "GET", f"{volumes.TYPES}/gold")
    cloud.admin.post(volumes.TYPES, volume_type={"name": "gold"})
    assert cloud.admin.get(f"{volumes.TYPES}/gold")["name"] == "gold"


def test_a_write_sees_its_own_changes_and_leaves_none_if_rolled_back(cloud_on_each_database):
    db = cloud_on_each_database.node.db

    def name():
        with db.read() as tx:
            return VOLUME_TYPES.default(tx).name

    assert name() == "__DEFAULT__"
    with suppress(InterruptedError), db.write() as tx:
        TYPES.update(tx, VOLUME_TYPES.default(tx), name="never")
        assert (VOLUME_TYPES.default(tx).name, name()) == ("never", "__DEFAULT__")
        raise InterruptedError
    assert name() == "__DEFAULT__"


def test_an_older_snapshot_leaves_nothing_for_a_newer_one(cloud_on_each_database):
    db = cloud_on_each_database.node.db
    with db.read() as older:
        assert TYPES.first(older, name="nothing") is None
        with db.write() as tx:
            TYPES.update(tx, VOLUME_TYPES.default(tx), name="renamed")
        with db.read() as newer:
            assert TYPES.first(newer, name="nothing") is None
            assert VOLUME_TYPES.default(older).name == "__DEFAULT__"
            assert VOLUME_TYPES.default(newer).name == "renamed"


def test_memory_is_bounded_whatever_is_looked_for(cloud):
    with cloud.node.db.read() as tx:
        for number in range(50):
            assert TYPES.find(tx, f"{number:<{row_cache._MOST_CHARACTERS // 10}}") is None
        assert 0 < len(tx.generation.results) < 10


@pytest.mark.slow
def test_every_read_works_and_alters_no_record_that_is_kept(
    cloud_on_each_database, monkeypatch, caplog
):
    cloud = cloud_on_each_database
    specimens, kept, keep = furnish(cloud, cloud.demo, "name"), [], row_cache.Generation.keep

    def noting(generation, query, records, characters):
        kept.extend((each, repr(structs.astuple(each))) for each in records)
        keep(generation, query, records, characters)

    monkeypatch.setattr(row_cache.Generation, "keep", noting)
    cloud.admin.post(volumes.TYPES, volume_type={"name": "starts-a-generation"})
    for target in (each for each in targets() if not each.route.may_write):
        for user in (cloud.demo, cloud.admin):
            target.send(user, target.path_values(specimens), query=target.query(specimens))
    assert not re.search("A request failed|event loop", caplog.text)  # DBOS warns of the latter.
    assert len({type(record) for record, _ in kept}) > 8
    assert [record for record, then in kept if repr(structs.astuple(record)) != then] == []
