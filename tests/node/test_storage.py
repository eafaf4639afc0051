"""What is stored, on both databases, and over restarts."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import resources

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from skerry.core import schema
from skerry.core.clock import Clock
from skerry.core.database import Database
from skerry.core.errors import Invalid
from skerry.host import programs
from skerry.node import lifecycle, migrations
from skerry.node.periodic import prune
from tests.compute.factories import make_server
from tests.share.factories import SHARES, allow, isolated, make_share, request_share
from tests.volume.factories import make_volume

RELEASED = {"0001_initial.py": "d68402c907f061975756d0ab6eb97a19cfa69ed890aeb6eb11bdbbbfc6f97f26"}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_migration_never_changes(name):
    text = (resources.files(migrations) / "versions" / name).read_text("utf-8")
    assert hashlib.sha256(text.encode()).hexdigest() == RELEASED[name], "Run scripts/new-migration."


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_the_migrations_give_the_tables_that_a_new_cloud_gets(kind, request, tmp_path):
    def migrate(tx):
        command.upgrade(migrations.alembic_config(tx.connection), "head")

    def tables_after(make):
        place = tmp_path / make.__name__
        if kind == "postgresql":
            place = request.getfixturevalue("postgresql_server").new_database()
        with closing(Database(place, Clock())) as db, db.write() as tx:
            make(tx)
            assert migrations.read_revision(tx) == migrations.REVISIONS[-1]
            assert (
                compare_metadata(MigrationContext.configure(tx.connection), schema.metadata) == []
            )
            found = sa.inspect(tx.connection)
            # Later migrations drop constraints by name, and Alembic does not compare every name.
            return {
                table: {
                    found.get_pk_constraint(table)["name"],
                    *(each["name"] for each in found.get_foreign_keys(table)),
                    *(each["name"] for each in found.get_unique_constraints(table)),
                }
                for table in found.get_table_names()
            }

    assert tables_after(migrate) == tables_after(migrations.create_current)


def test_whatever_creates_a_database_has_declared_every_table():
    names = "import skerry.node.upgrade_schema, skerry.core.schema as s; print(*s.metadata.tables)"
    assert set(programs.run(sys.executable, "-c", names).split()) == set(schema.metadata.tables)


def test_every_service_works_and_outlives_a_restart(cloud_on_each_database):
    user = cloud_on_each_database.demo
    share = make_share(user, metadata={'a."b"': "c"}, **isolated(user))
    allow(user, share, "10.0.0.0/24")
    paths = [share, make_volume(user), make_server(user)]
    cloud_on_each_database.restart()
    assert len(user.get(SHARES, metadata="""{'a."b"': 'c'}""")) == 1
    for path in paths:
        user.remove(path)


def test_work_accepted_before_a_stop_is_done_after_it(cloud_on_each_database):
    with cloud_on_each_database.paused():
        share = request_share(user := cloud_on_each_database.demo)
        assert user.get(share)["status"] == "creating"
    user.wait(share, "available")


@pytest.mark.settings("share.quota.shares=5")
def test_a_burst_cannot_pass_a_quota(cloud_on_each_database):
    user, body = cloud_on_each_database.demo, {"share_proto": "NFS", "size": 1}
    with ThreadPoolExecutor(12) as threads:
        replies = threads.map(lambda _: user.send("POST", SHARES, share=body), range(12))
        assert sorted(reply.status_code for reply in replies) == [200] * 5 + [413] * 7


def test_an_operation_that_was_lost_is_rolled_back(cloud):
    with cloud.paused():
        share = request_share(cloud.demo)
        with cloud.node.db.write() as tx:
            tx.execute(sa.text("DELETE FROM workflow_status WHERE name LIKE 'share.create%'"))
    cloud.run_periodic()
    view = cloud.demo.get(share)
    assert view["status"] == "error"
    assert cloud.demo.messages(view["id"]) == ["The share's operation was interrupted."]


def test_a_database_from_a_later_release_is_refused(cloud):
    with cloud.node.db.write() as tx:
        tx.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Invalid, match="from a later release"):
        lifecycle.prepare(cloud.node, "http://127.0.0.1:5000")


def test_a_back_end_that_holds_data_cannot_be_left_out(cloud):
    make_share(cloud.demo, availability_zone="az2")
    with pytest.raises(Invalid, match="delta#pool1 holds resources but is not configured"):
        cloud.restart("share.backends.delta.enabled=false")
    cloud.restart("share.backends.delta.enabled=true")


def test_old_events_and_messages_are_pruned(cloud):
    share_id = cloud.demo.get(request_share(cloud.demo, size=900, **_nowhere(cloud)))["id"]
    assert cloud.demo.messages(share_id)
    assert cloud.demo.get("/skerry/v1/events")
    cloud.clock.advance(days=31)
    prune(cloud.node)
    assert cloud.demo.send("GET", SHARES).status_code == 401
    del cloud.demo
    assert cloud.demo.messages(share_id) == cloud.demo.get("/skerry/v1/events") == []


def _nowhere(cloud):
    specs = {"driver_handles_share_servers": False, "colour": "red"}
    cloud.admin.post("/share/v2/types", share_type={"name": "red", "extra_specs": specs})
    return {"share_type": "red"}
