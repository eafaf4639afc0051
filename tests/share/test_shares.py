"""The rules of the API that need no real data."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.cli.client import Refused
from skerry.host import btrfs
from tests.network.factories import PORTS, SUBNETS, make_subnet
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS, SHARES
from tests.share.hosts import subvolume_of
from tests.support.scenarios import id_in

SHARE = {"share_proto": "nfs", "size": "1"}
SMALL_POOL = [
    f"share.backends.delta.{s}" for s in ("capacity_gib=10", "max_over_subscription_ratio=1")
]


@pytest.mark.settings(*SMALL_POOL)
def test_a_burst_cannot_overfill_a_pool(cloud):
    user = cloud.demo
    cloud.fault("share.create_share", delay=0.1, fail=False)
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(lambda _: make.request_share(user, availability_zone="az2"), range(20)))
    cloud.settle()
    statuses = sorted(share["status"] for share in user.get(f"{SHARES}/detail"))
    assert statuses == ["available"] * 10 + ["error"] * 10


@pytest.mark.settings(*SMALL_POOL)
def test_an_extend_asks_only_for_the_increase_unless_it_is_forced(cloud):
    user = cloud.demo
    user.act(
        share := make.make_share(user, size=8, availability_zone="az2"), "extend", {"new_size": 10}
    )
    assert user.wait(share, "available")["size"] == 10
    assert "no room for 1 GiB" in user.refused(
        400, "POST", f"{share}/action", extend={"new_size": 11}
    )
    cloud.admin.act(share, "extend", {"new_size": 11, "force": True})
    assert user.wait(share, "available")["size"] == 11


@pytest.mark.settings("share.quota.per_share_gigabytes=4")
def test_sizes_are_bounded_by_type_and_by_quota(cloud):
    bounds = {"provisioning:min_share_size": 2, "provisioning:max_share_size": 5}
    body = SHARE | {"share_type": make.make_type(cloud.admin, **bounds)}
    for size, status in [(1, 400), (6, 400), (5, 403)]:
        cloud.demo.refused(status, "POST", SHARES, share=body | {"size": size})
    share = make.make_share(cloud.demo, **body | {"size": 2})
    cloud.demo.refused(400, "POST", f"{share}/action", shrink={"new_size": 1})
    cloud.demo.refused(403, "POST", f"{share}/action", extend={"new_size": 5})


@pytest.mark.settings("share.quota.share_networks=1")
def test_a_refused_request_holds_no_quota(cloud):
    cloud.demo.refused(400, "POST", SHARE_NETWORKS, share_network={"availability_zone": "far"})
    make.make_share_network(cloud.demo)


def test_deleting_a_share_network_frees_its_ports_before_it_is_gone(cloud):
    user = cloud.demo
    fields = make.isolated(user, subnet := make_subnet(user))
    shares = [make.make_share(user, **fields, availability_zone="az1") for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(user.remove, shares))
    user.remove(f"{SHARE_NETWORKS}/{fields['share_network_id']}")
    user.remove(f"{SUBNETS}/{subnet['id']}")


def test_a_server_whose_teardown_fails_keeps_its_record_and_its_address(cloud):
    user, admin = cloud.demo, cloud.admin
    fields = make.isolated(user) | {"availability_zone": "az1"}
    server = make.server_of(admin, share := make.make_share(user, **fields))
    user.remove(share)
    cloud.fault("share.delete_server", times=1)
    with pytest.raises(Refused, match="injected fault"):
        admin.remove(server)
    assert make.export_of(user, make.make_share(user, **fields)).startswith("10.0.0.3:")
    admin.remove(server)
    assert len(admin.get(SHARE_SERVERS)) == len(admin.get(PORTS)) == 1


def test_invented_neutron_ids_fail_when_the_server_is_built(cloud):
    invented = {"network_id": "nowhere", "id": "nothing"}
    with pytest.raises(Refused, match="Network nowhere could not be found"):
        make.make_share(cloud.demo, **make.isolated(cloud.demo, invented))


def test_another_project_learns_no_export_path(cloud):
    path = make.export_of(cloud.demo, share := make.make_share(cloud.demo))
    assert path not in cloud.stranger.refused(403, "GET", f"{share}/export_locations")
    cloud.stranger.refused(404, "GET", share)
    assert cloud.stranger.get(SHARES, all_tenants=1, export_location_path=path) == []


def test_a_share_whose_data_is_gone_can_be_deleted(real_cloud):
    btrfs.delete(subvolume_of(real_cloud, share := make.make_share(real_cloud.demo)))
    assert {finding.problem for finding in real_cloud.audit().findings} == {"missing"}
    real_cloud.demo.remove(share)


def test_what_the_driver_cannot_change_in_use_says_so(cloud):
    user = cloud.demo
    server = make.server_of(cloud.admin, share := make.make_share(user, **make.isolated(user)))
    reason = cloud.admin.refused(400, "POST", f"{server}/action", migration_start={"host": "x"})
    assert "does not support" in reason
    network = f"{SHARE_NETWORKS}/{user.get(share)['share_network_id']}"
    ldap = {
        "security_service_id": user.post(
            "/share/v2/security-services", security_service={"type": "ldap"}
        )["id"]
    }
    assert user.act(network, "add_security_service_check", ldap) is False
    assert "cannot reconfigure" in user.refused(
        403, "POST", f"{network}/action", add_security_service=ldap
    )
    assert user.messages(id_in(share)) == []
