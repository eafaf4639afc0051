"""Attached shares that follow their server in a live migration, on simulated drivers."""

import pytest

from skerry.compute.operations import live_migrate_operation
from skerry.core.errors import Conflict, NoValidHost
from skerry.share.tables import REPLICAS, SHARES
from tests.compute.factories import attach_shares, console, make_server, start_move
from tests.compute.helpers import HOST
from tests.share.factories import allow, deny, isolated, make_share, make_snapshot, make_type
from tests.support.scenarios import id_in
from tests.support.steps import held_before


def server_with(cloud, *shares):
    server = make_server(cloud.admin, availability_zone=":host1")
    attach_shares(cloud.admin, server, *shares)
    return server


def places(cloud, server, *shares):
    """Return where each is, once all are at rest and nothing is left of a migration."""
    cloud.settle()
    with cloud.node.db.read() as tx:
        assert not REPLICAS.all(tx)
        assert {(each.status, each.is_frozen) for each in SHARES.all(tx)} == {("available", False)}
    assert cloud.admin.get(server)["status"] == "ACTIVE"
    assert console(cloud.admin, server).count("is booting") == 2
    assert cloud.audit().findings == []
    return [cloud.admin.get(server)[HOST], *(cloud.admin.get(each)["host"] for each in shares)]


def test_a_guest_and_its_shares_move_together_or_not_at_all(cloud):
    shares = make_share(cloud.admin), make_share(cloud.admin, **isolated(cloud.admin))
    snapshot, server = make_snapshot(cloud.admin, shares[0]), server_with(cloud, *shares)
    before = places(cloud, server, *shares)
    for call in (
        *("share.receive", "share.set_read_only", "share.promote"),
        *("compute.provide_shares", "compute.finish_incoming"),
    ):
        cloud.fault(call, fail=True, times=1)
        start_move(cloud, server)
        assert places(cloud, server, *shares) == before
        assert any(call in each for each in cloud.admin.messages(id_in(server)))
    start_move(cloud, server)
    assert not set(places(cloud, server, *shares)) & set(before)
    assert cloud.admin.get(snapshot)["status"] == "available"


@pytest.mark.parametrize("step", ["transfer", "switch_over"])
def test_the_migration_of_such_a_share_can_be_cancelled_but_not_completed(cloud, step):
    server = server_with(cloud, share := make_share(cloud.admin))
    before = places(cloud, server, share)
    with held_before(cloud, live_migrate_operation, step) as arrival:
        start_move(cloud, server)
        arrival()
        assert "attached" in cloud.admin.refused(
            409, "POST", f"{share}/action", migration_complete=None
        )
        cloud.admin.act(share, "migration_cancel")
    assert places(cloud, server, share) == before
    assert "could not follow" in cloud.admin.messages(id_in(server))[0]


def test_a_server_that_is_deleted_on_the_way_leaves_its_share_where_it_was(cloud):
    server = server_with(cloud, share := make_share(cloud.admin))
    before = cloud.admin.get(share)["host"]
    with cloud.hanging("compute.provide_shares", times=1):
        start_move(cloud, server)
        cloud.await_faults()
        cloud.admin.remove(server)
    assert cloud.admin.wait(share, "available")["host"] == before
    cloud.settle()
    cloud.admin.remove(share)


def test_a_share_that_others_would_lose_keeps_its_server_in_place(cloud):
    server = server_with(cloud, share := make_share(cloud.admin))
    before, rule = places(cloud, server, share), allow(cloud.admin, share, "192.0.2.0/24")
    with pytest.raises(Conflict, match="admits clients over the network"):
        start_move(cloud, server)
    deny(cloud.admin, share, rule)
    other = server_with(cloud, share)
    with pytest.raises(Conflict, match=f"also attached to server {id_in(other)}"):
        start_move(cloud, server)
    assert places(cloud, server, share) == before


def test_a_share_needs_a_pool_on_the_new_node(cloud):
    bound = make_type(cloud.admin, share_backend_name="delta")
    server = server_with(cloud, share := make_share(cloud.admin, share_type=bound))
    with pytest.raises(NoValidHost, match=f"has no pool for share {id_in(share)}"):
        start_move(cloud, server)


@pytest.mark.parametrize(
    ("host", "error"), [("host1", Conflict), ("host2", NoValidHost)], ids=["source", "destination"]
)
def test_both_hosts_must_be_able_to_migrate_the_device(open_cloud, host, error):
    with open_cloud(f"compute.hosts.{host}.driver=libvirt", simulate=True) as cloud:
        server = server_with(cloud, make_share(cloud.admin))
        with pytest.raises(error, match="cannot migrate a virtiofs device"):
            start_move(cloud, server)
