"""The causes of speed: queries for each request, commits for each operation, and rows visited."""

import pytest
import sqlalchemy as sa

from skerry.cli.client import until
from skerry.node import lifecycle
from skerry.node.periodic import prune, run_tasks
from skerry.share.tables import SHARES
from skerry.volume.tables import VOLUMES
from tests.share import factories as shares
from tests.support.routes import furnish, targets
from tests.support.rows import copied, items_of, multiply, row_among
from tests.support.scenarios import id_in
from tests.support.statements import watched
from tests.volume import factories as volumes

pytestmark = pytest.mark.settings(
    *(
        f"{kind}.quota.{name}=-1"
        for kind in ("volume", "share")
        for name in (f"{kind}s", "gigabytes")
    )
)

KINDS = {
    "volume": (VOLUMES, volumes.VOLUMES, volumes.request_volume),
    "share": (SHARES, shares.SHARES, shares.request_share),
}


def first_of(cloud, kind):
    cloud.demo.wait(path := KINDS[kind][2](cloud.demo, name="first"), "available")
    return path


def work_of(action):
    with watched() as work:
        action()
    return work


@pytest.mark.parametrize(
    ("kind", "show", "page", "create"), [("volume", 3, 3, 25), ("share", 4, 4, 29)]
)
def test_a_request_makes_few_queries(cloud, kind, show, page, create):
    table, collection, request = KINDS[kind]
    path, user = first_of(cloud, kind), cloud.demo
    with cloud.paused():
        copy = multiply(cloud.node.db, table, id_in(path), 20)
        user.get(path)  # The token and the type are now in memory.
        made = [
            len(work_of(action).statements)
            for action in (
                lambda: user.get(path),
                lambda: user.get(f"{collection}/detail"),
                lambda: request(user),
            )
        ]
        assert user.get(f"{collection}/{copy}")["name"] == copy
        forget_copies(cloud, table)
    assert made == [show, page, create]


@pytest.mark.parametrize(("kind", "commits"), [("volume", 4), ("share", 4)])
def test_a_create_makes_few_commits(cloud, kind, commits):
    """One accepts it, one settles the row, one claims it with any others, and one ends it."""
    first_of(cloud, kind)
    until(lambda: not cloud.node.engine.unfinished(), "the first workflows to end")
    with watched() as work:
        KINDS[kind][2](cloud.demo)
        until(lambda: not cloud.node.engine.unfinished(), "the workflow to end")
    assert work.commits == commits


@pytest.mark.parametrize("kind", KINDS)
def test_no_work_grows_with_the_rows(cloud, kind):
    table, collection, request = KINDS[kind]
    path, user, admin = first_of(cloud, kind), cloud.demo, cloud.admin
    detail = f"{collection}/detail"

    def instructions(marker):
        actions = {
            "show": lambda: user.get(path),
            "look up by name": lambda: user.get(detail, name="first"),
            "first page": lambda: user.get(detail, limit=5),
            "later page": lambda: user.get(detail, limit=5, marker=marker),
            "everyone's page": lambda: admin.get(detail, limit=5, all_tenants=1),
            "start": lambda: lifecycle.prepare(cloud.node, "http://127.0.0.1:5000"),
            "upkeep": lambda: run_tasks(cloud.node),
            "create": lambda: request(user),
        }
        return {name: work_of(action).instructions for name, action in actions.items()}

    with cloud.paused():
        instructions(id_in(path))  # A first look reads the schema.
        among_few = instructions(multiply(cloud.node.db, table, id_in(path), 20))
        among_many = instructions(multiply(cloud.node.db, table, id_in(path), 3000))
        forget_copies(cloud, table)
    grown = {name: (few, among_many[name]) for name, few in among_few.items()}
    assert {name: pair for name, pair in grown.items() if pair[1] > 1.5 * pair[0]} == {}


def test_the_database_stops_growing_under_steady_churn(cloud):
    def rows_after_a_month():
        for kind in [*KINDS] * 10:
            cloud.demo.remove(first_of(cloud, kind))
        until(lambda: not cloud.node.engine.unfinished(), "the workflows to end")
        cloud.clock.advance(days=31)
        prune(cloud.node)
        del cloud.demo  # Its token has expired.
        with cloud.node.db.read() as tx:
            tables = sa.inspect(tx.connection).get_table_names()
            count = sa.select(sa.func.count())
            return {name: tx.execute(count.select_from(sa.table(name))).scalar() for name in tables}

    assert rows_after_a_month() == rows_after_a_month()


@pytest.mark.slow
def test_no_list_makes_a_query_for_each_row(cloud):
    def queries(target):
        def ask():
            return target.send(cloud.admin, target.path_values(specimens), query={"all_tenants": 1})

        ask()  # It fills the cache.
        return len(work_of(ask).statements)

    specimens, db, grown = furnish(cloud, cloud.demo, "name"), cloud.node.db, {}
    with cloud.paused():
        for target in (each for each in targets() if not each.route.may_write):
            reply = target.send(
                cloud.admin, target.path_values(specimens), query={"all_tenants": 1}
            )
            is_json = reply.is_success and "json" in reply.headers.get("content-type", "")
            if is_json and reply.content and (row := row_among(db, items_of(reply.json()))):
                few = queries(target)
                with copied(db, dict([row]), 10):
                    grown[str(target)] = queries(target) - few
    assert len(grown) > 60
    assert {route: more for route, more in grown.items() if more >= 10} == {}


def forget_copies(cloud, table):
    """They have nothing on a back end."""
    with cloud.node.db.write() as tx:
        table.delete_all(tx, table.c.name == table.c.id)
