"""The parts of a drain that one node can show. tests/cluster/test_moves.py has whole drains."""

import pytest

from skerry.compute.tables import SERVERS
from skerry.core.context import Caller, Context
from skerry.node.drain.movers import ServerMover
from tests.compute.factories import at_rest, make_server, take
from tests.support.scenarios import id_in


@pytest.mark.parametrize(
    ("action", "body", "status"),
    [("migrate", None, "ACTIVE"), ("resize", {"flavorRef": "1"}, "VERIFY_RESIZE")],
)
def test_a_drain_confirms_a_migration_and_never_an_owners_resize(cloud, action, body, status):
    take(cloud.admin, server := make_server(cloud.demo), action, body)
    with cloud.node.db.write() as tx:
        ctx = Context(cloud.node, tx, Caller(roles=frozenset(["admin"])))
        ServerMover(cloud.node, cloud.node.cluster.name).proceed(
            ctx, SERVERS.get(tx, id_in(server))
        )
    assert at_rest(cloud.demo, server)["status"] == status
