"""Migrating share servers, on the simulated driver."""

import pytest

from skerry.cli.client import Refused
from tests.network.factories import PORTS, make_subnet
from tests.share import directories
from tests.share import factories as make
from tests.share.factories import SHARE_SERVERS, server_migration_to
from tests.support.scenarios import id_in

SMALL_BETA = [
    f"share.backends.beta.{s}" for s in ("capacity_gib=5", "max_over_subscription_ratio=1")
]


def provisioned(cloud):
    pools = cloud.admin.get("/share/v2/scheduler-stats/pools/detail")
    sizes = {pool["name"]: pool["capabilities"]["provisioned_capacity_gb"] for pool in pools}
    return {name.removeprefix("skerry@"): size for name, size in sizes.items() if size}


def in_pool(cloud, fields, pool, **more):
    hints = {"only_host": f"skerry@alpha#{pool}"}
    return make.make_share(cloud.admin, **fields, scheduler_hints=hints, **more)


def why_not(cloud, server, host="beta", **options):
    """Return why a migration is not compatible. Starting it must be refused in the same words."""
    body = server_migration_to(host, **options)
    result = cloud.admin.act(server, "migration_check", body)
    assert not result["compatible"]
    refusal = cloud.admin.refused(400, "POST", f"{server}/action", migration_start=body)
    assert refusal == result["reason"]
    assert cloud.admin.get(server)["status"] == "active"
    return refusal


def test_a_server_moves_with_its_shares_snapshots_rules_and_addresses(cloud):
    admin, fields = cloud.admin, make.isolated(cloud.admin)
    make.add_subnet(admin, make.network_of(fields), make_subnet(admin, "10.9.0.0/24"))
    first, second = in_pool(cloud, fields, "pool1"), in_pool(cloud, fields, "pool2", size=2)
    snapshot, rule = make.make_snapshot(admin, first), make.allow(admin, first, "10.0.0.0/24")
    server, locations = make.server_of(admin, first), admin.get(f"{first}/export_locations")
    usage = admin.get(quota := f"/share/v2/quota-sets/{admin.project_id}/detail")

    destination = make.copy_server(admin, server, "beta", nondisruptive=True)
    assert {admin.get(each)["status"] for each in (server, first, snapshot)} == {"server_migrating"}
    assert provisioned(cloud) == {"alpha#pool1": 1, "alpha#pool2": 2, "beta#pool1": 3}
    assert (admin.get(quota), cloud.audit().findings) == (usage, [])
    assert "is being migrated" in admin.refused(409, "DELETE", destination)

    assert make.complete_server_migration(admin, server) == destination
    assert admin.act(server, "migration_get_progress") == {
        "total_progress": 100,
        "task_state": "migration_success",
        "destination_share_server_id": id_in(destination),
    }
    for view in map(admin.get, (first, second)):
        place = view["status"], view["host"], view["availability_zone"], view["share_server_id"]
        assert place == ("available", "skerry@beta#pool1", "az2", id_in(destination))
    assert admin.get(f"{first}/export_locations") == locations
    assert len(admin.get(PORTS, device_id=id_in(destination))) == 2
    assert (admin.get(quota), provisioned(cloud)) == (usage, {"beta#pool1": 3})
    make.deny(admin, first, rule)
    admin.remove(snapshot)


@pytest.mark.parametrize("host", ["alpha", "beta"])
def test_on_another_network_a_server_gets_new_addresses(cloud, host):
    user, (share, server) = cloud.demo, make.make_hosted_share(cloud)
    new = {"new_share_network_id": make.make_share_network(user, make_subnet(user, "10.9.0.0/24"))}
    assert "gets new addresses" in why_not(cloud, server, host, nondisruptive=True, **new)
    make.copy_server(cloud.admin, server, host, **new)
    make.complete_server_migration(cloud.admin, server)
    assert user.get(share)["share_network_id"] == new["new_share_network_id"]
    (port,) = user.get(PORTS, device_owner="manila:share")
    assert make.export_of(user, share).startswith(f"{port['fixed_ips'][0]['ip_address']}:/")


def test_groups_and_replicas_move_along(cloud):
    user, admin = cloud.demo, cloud.admin
    share = make.make_replicated(cloud, **(fields := make.isolated(user)))
    replica = make.make_replica(user, share, availability_zone="az2")
    kind = {"name": "hosted", "share_types": ["isolated"]}
    kind = admin.post("/share/v2/share-group-types", share_group_type=kind)["id"]
    placed = {"share_network_id": fields["share_network_id"], "availability_zone": "az2"}
    group = make.make_group(user, share_group_type_id=kind, **placed)
    member = make.make_share(user, share_type="isolated", share_group_id=id_in(group))
    make.make_group_snapshot(user, group)

    make.copy_server(admin, server := make.server_of(admin, member), "alpha")
    destination = make.complete_server_migration(admin, server)
    assert {admin.get(x)["share_server_id"] for x in (group, member, replica)} == {
        id_in(destination)
    }
    assert admin.get(replica)["host"] != admin.get(share)["host"]
    make.make_group_snapshot(user, group)
    user.act(replica, "promote")
    assert user.wait(replica, "available")["replica_state"] == "active"


def test_cancelling_during_the_copy_leaves_the_source_as_it_was(cloud):
    admin, (share, server) = cloud.admin, make.make_hosted_share(cloud)
    before = provisioned(cloud), make.export_of(admin, share)
    with cloud.hanging("share.copy_part"):
        admin.act(server, "migration_start", server_migration_to("beta"))
        assert admin.act(server, "migration_get_progress")["total_progress"] == 0
        assert "not waiting" in admin.refused(
            400, "POST", f"{server}/action", migration_complete=None
        )
        admin.act(server, "migration_cancel")
    cloud.settle()
    assert [view["task_state"] for view in admin.get(SHARE_SERVERS)] == ["migration_cancelled"]
    assert admin.get(share)["status"] == "available"
    assert (provisioned(cloud), make.export_of(admin, share)) == before


@pytest.mark.parametrize("call", ["copy_part", "suspend_server", "finish_copy"])
def test_a_completion_that_fails_goes_back_to_the_source(cloud, call):
    admin, (share, server) = cloud.admin, make.make_hosted_share(cloud)
    make.copy_server(admin, server, "beta")
    cloud.fault(f"share.{call}", times=1)
    with pytest.raises(Refused):
        make.complete_server_migration(admin, server)
    assert cloud.audit().findings == []
    assert [view["task_state"] for view in admin.get(SHARE_SERVERS)] == ["migration_error"]
    make.allow(cloud.demo, share, "10.0.0.0/24")


def test_the_source_is_kept_while_the_destination_has_not_started(cloud):
    admin, (share, server) = cloud.admin, make.make_hosted_share(cloud)
    destination = make.copy_server(admin, server, "beta")
    cloud.fault("network.connect", times=2)
    admin.act(server, "migration_complete")
    cloud.settle()
    assert admin.messages(id_in(destination))
    assert admin.get(server)["status"] == "inactive"
    cloud.run_periodic()
    assert (make.server_of(admin, share), cloud.audit().findings) == (destination, [])
    assert "only be deleted" in admin.refused(400, "POST", f"{server}/action", unmanage=None)
    admin.remove(server)
    assert provisioned(cloud) == {"beta#pool1": 1}


def test_a_migration_whose_source_was_reset_can_be_cancelled(cloud):
    admin, (share, server) = cloud.admin, make.make_hosted_share(cloud)
    destination = make.copy_server(admin, server, "beta")
    admin.act(server, "reset_task_state", {"task_state": None})
    admin.act(server, "reset_status", {"status": "active"})
    admin.act(server, "migration_cancel")
    admin.wait_until_gone(destination)
    assert admin.get(share)["status"] == "available"


@pytest.mark.settings(*SMALL_BETA)
def test_the_pools_of_a_server_must_fit_together(cloud):
    fields = make.isolated(cloud.admin)
    shares = [in_pool(cloud, fields, pool, size=3) for pool in ("pool1", "pool2")]
    assert "the shares in pool2" in why_not(cloud, make.server_of(cloud.admin, shares[0]))


def test_hints_hold_unless_the_partner_moves_along(cloud):
    user, fields = cloud.demo, make.isolated(cloud.demo) | {"availability_zone": "az1"}
    server = make.server_of(cloud.admin, share := make.make_share(user, **fields))
    hints = {"same_host": id_in(share)}
    make.make_share(user, **fields, scheduler_hints=hints)
    assert cloud.admin.act(server, "migration_check", server_migration_to("beta"))["compatible"]
    other = make.make_share(user, **make.isolated(user), scheduler_hints=hints)
    assert f"breaks the hint same_host with share {id_in(other)}" in why_not(cloud, server)


def test_what_cannot_be_done_is_refused_with_its_reason(cloud):
    user, subnet = cloud.demo, make_subnet(cloud.demo)
    fields = make.secured(user, subnet, directories.LDAP)
    share = make.make_share(user, share_proto="CIFS", **fields)
    server = make.server_of(cloud.admin, share)
    assert "has no share servers" in why_not(cloud, server, "gamma")
    service = {"host": "skerry@beta", "binary": "manila-share"}
    cloud.admin.put("/share/v2/services/disable", **service)
    assert "is disabled" in why_not(cloud, server)
    cloud.admin.put("/share/v2/services/enable", **service)
    assert "open their files again" in why_not(cloud, server, nondisruptive=True)
    bare = make.make_share_network(user, subnet)
    assert "same security services" in why_not(cloud, server, new_share_network_id=bare)
    elsewhere = make.secured(user, make_subnet(user), directories.LDAP)["share_network_id"]
    assert "must keep its addresses" in why_not(cloud, server, new_share_network_id=elsewhere)


@pytest.mark.parametrize(
    ("status", "host", "reason"),
    [(409, "alpha", "already"), (400, "beta#pool1", "names a pool"), (404, "x", "no back end")],
)
def test_a_wrong_host_is_refused(cloud, status, host, reason):
    action, body = f"{make.make_hosted_share(cloud)[1]}/action", server_migration_to(host)
    assert reason in cloud.admin.refused(status, "POST", action, migration_start=body)
