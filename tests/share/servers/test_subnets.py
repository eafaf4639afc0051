"""Share servers on several subnets."""

import pytest

from skerry.cli.client import Refused
from tests.network.factories import PORTS, make_router, make_subnet
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS
from tests.support.scenarios import id_in

CHECK = "share_network_subnet_create_check"


def addresses_of(user, exported, name="export_locations"):
    return [each["path"].partition(":")[0] for each in user.get(f"{exported}/{name}")]


def new_subnet(subnet):
    return {"share-network-subnet": make.neutron_ids(subnet)}


@pytest.fixture
def hosted(cloud):
    share, server = make.make_hosted_share(cloud)
    return share, server, make.network_of(cloud.demo.get(share))


def test_a_server_in_use_gains_a_subnet_and_keeps_its_export_locations(cloud, hosted):
    user, (share, server, network) = cloud.demo, hosted
    snapshot, (before,) = make.make_snapshot(user, share), user.get(f"{share}/export_locations")
    lab = make_subnet(user, "10.9.0.0/24")
    assert user.act(network, CHECK, make.neutron_ids(lab)) is True
    subnet = make.add_subnet(user, network, lab)
    assert id_in(subnet) in cloud.admin.wait(server, "active")["share_network_subnet_ids"]
    old, new = user.get(f"{share}/export_locations")
    assert (old, new["preferred"]) == (before, False)
    assert new["path"].startswith("10.9.0.")
    assert addresses_of(user, snapshot, "export-locations") == addresses_of(user, share)
    assert user.get(subnet)["cidr"] == "10.9.0.0/24"
    assert len(cloud.admin.get(SHARE_SERVERS, share_network_subnet_id=id_in(subnet))) == 1
    assert "still has shares" in user.refused(409, "DELETE", subnet)


def test_before_its_microversion_a_zone_has_one_subnet(cloud, hosted):
    _, server, network = hosted
    body = new_subnet(make_subnet(cloud.demo, "10.9.0.0/24"))
    assert "already has" in cloud.demo.refused(409, "POST", f"{network}/subnets", "2.69", **body)
    view = cloud.admin.send("GET", server, "2.69").json()["share_server"]
    assert [view["share_network_subnet_id"]] == cloud.admin.get(server)["share_network_subnet_ids"]


@pytest.mark.parametrize("reason", ["would admit clients of both", "could not be found"])
def test_a_subnet_that_a_server_cannot_take_is_refused(cloud, hosted, reason):
    user, network = cloud.demo, hosted[2]
    subnet = make_subnet(user if "both" in reason else cloud.stranger)
    result = cloud.admin.act(network, CHECK, make.neutron_ids(subnet))
    assert (result["compatible"], result["hosts_check_result"]) == (False, {"skerry@alpha": False})
    assert reason in result["reason"]
    assert reason in user.refused(400, "POST", f"{network}/subnets", **new_subnet(subnet))
    assert len(user.get(f"{network}/subnets")) == 1


def test_a_subnet_that_fails_is_taken_back(cloud, hosted):
    user, (share, server, network) = cloud.demo, hosted
    lab = make_subnet(user, "10.9.0.0/24")
    cloud.fault("network.connect", times=1)
    make.add_subnet(user, network, lab)
    cloud.admin.wait(server, "active")
    assert user.messages(id_in(server))
    assert len(user.get(f"{network}/subnets")) == len(addresses_of(user, share)) == 1
    assert user.get(PORTS, network_id=lab["network_id"]) == []


def test_a_server_on_two_subnets_is_managed_again_and_goes_with_either(any_cloud):
    user, admin = any_cloud.demo, any_cloud.admin
    network = make.network_of(fields := make.isolated(user))
    subnet = make.add_subnet(user, network, make_subnet(user, "10.9.0.0/24"))
    server = make.server_of(admin, share := make.make_share(user, **fields))
    addresses = addresses_of(user, share)
    assert [each[:5] for each in addresses] == ["10.0.", "10.9."]
    user.remove(share)
    server = make.manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    assert admin.get(server)["backend_details"]["addresses"] == ",".join(addresses)
    assert not user.get(network)["network_allocation_update_support"]
    admin.remove(server)
    user.remove(subnet)
    assert user.get(PORTS, device_owner="manila:share") == []


@pytest.mark.settings(
    'share.backends.beta.standalone={cidr="192.0.2.0/24",first="192.0.2.5",last="192.0.2.9"}'
)
def test_a_back_end_with_its_own_range_takes_no_share_of_several_subnets(cloud):
    user, fields = cloud.demo, make.isolated(cloud.demo)
    make.add_subnet(user, make.network_of(fields), make_subnet(user, "10.9.0.0/24"))
    with pytest.raises(Refused, match="cannot put a share server on several subnets"):
        make.make_share(user, **fields, availability_zone="az2")


def test_a_subnet_has_metadata(cloud):
    user = cloud.demo
    network = f"{SHARE_NETWORKS}/{make.make_share_network(user)}"
    subnet = make.add_subnet(user, network, make_subnet(user), metadata={"floor": "2"})
    user.post(f"{subnet}/metadata", metadata={"room": "7"})
    shown = [each["metadata"] for each in user.get(network)["share_network_subnets"]]
    assert shown == [{}, {"floor": "2", "room": "7"}]


def test_a_replica_can_be_on_another_share_network(cloud):
    user = cloud.demo
    share = make.make_replicated(cloud, **make.isolated(user))
    other = make.make_share_network(user, make_subnet(user, "10.9.0.0/24"))
    with pytest.raises(Refused, match=r"400: Share network .* could not be found"):
        make.request_replica(user, share, share_network_id=make.make_share_network(cloud.stranger))
    user.act(make.make_replica(user, share, share_network_id=other), "promote")
    assert user.wait(share, "available")["share_network_id"] == other
    assert make.export_of(user, share).startswith("10.9.0.")


def test_clients_on_the_new_subnet_and_behind_its_router_are_served(real_cloud, add_client):
    user = real_cloud.demo
    office, lab, remote = (make_subnet(user, f"10.{n}.0.0/24") for n in (0, 9, 7))
    make_router(user, lab, remote)
    share = make.make_share(user, **(fields := make.isolated(user, office)))
    make.allow(user, share, "10.0.0.0/8")
    old, first = make.export_of(user, share), add_client(office["network_id"])
    first.write(old, "note", "from the office")
    make.add_subnet(user, make.network_of(fields), lab)
    real_cloud.admin.wait(make.server_of(real_cloud.admin, share), "active")
    new = user.get(f"{share}/export_locations")[1]["path"]
    for subnet in (lab, remote):
        assert add_client(subnet["network_id"]).read(new, "note") == "from the office"
    assert first.access(old) == "rw"


def test_running_daemons_serve_on_a_new_ipv6_subnet(real_cloud, add_client):
    user, fields = real_cloud.demo, make.isolated(real_cloud.demo) | {"availability_zone": "az1"}
    nfs, cifs = (make.make_share(user, **fields, share_proto=kind) for kind in ("NFS", "CIFS"))
    lab = make_subnet(user, "fd00:9::/64", ip_version=6)
    make.add_subnet(user, make.network_of(fields), lab)
    real_cloud.admin.wait(make.server_of(real_cloud.admin, nfs), "active")
    client = add_client(lab["network_id"])
    for share in (nfs, cifs):
        make.allow(user, share, client.ip)
        assert client.access(user.get(f"{share}/export_locations")[1]["path"]) == "rw"
