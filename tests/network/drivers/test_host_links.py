"""Provider networks and `skerry net attach`. The machine is a namespace that the test made."""

import pytest

from skerry.core.errors import DriverError
from skerry.host import namespaces, programs
from skerry.network.local_ports.attach import attach_machine
from skerry.node.credentials import MEMBER_CLOUD
from tests.network.factories import (
    FLOATING_IPS,
    PORTS,
    make_router,
    make_subnet,
    public_subnet,
)
from tests.network.hosts import Host
from tests.network.lan import join_public, lay_lan

pytestmark = pytest.mark.settings("network.providers.lan=uplink")

OPEN = {"port_security_enabled": False}
SHARES = "/share/v2/shares"


def export_to(user, address):
    share = user.post(SHARES, share={"share_proto": "NFS", "size": 1})
    user.wait(path := f"{SHARES}/{share['id']}", "available")
    rule = user.post(f"{path}/action", allow_access={"access_type": "ip", "access_to": address})
    user.wait(f"/share/v2/share-access-rules/{rule['id']}", "active")
    server, _, directory = user.get(f"{path}/export_locations")[0]["path"].partition(":")
    return f"nfs://{server}{directory}?version=4"


@pytest.mark.parametrize("bridged", [True, False], ids=["bridge", "interface"])
def test_the_lan_reaches_a_floating_ip_through_a_provider(host, real_cloud, stack, bridged):
    demo, neighbour = real_cloud.demo, lay_lan(stack, real_cloud.state.path, bridged=bridged)
    before = namespaces.links(None).keys()
    make_router(demo, subnet := make_subnet(demo), gateway=True)
    inside = host(subnet, **OPEN)
    new = {"floating_network_id": public_subnet(demo)["network_id"], "port_id": inside.port["id"]}
    address = demo.post(FLOATING_IPS, floatingip=new)["floating_ip_address"]

    _, public = join_public(real_cloud, "lan")
    assert real_cloud.admin.get(public)["status"] == "ACTIVE"
    assert neighbour.seen_by(inside, at=address) == neighbour.ip
    assert inside.seen_by(neighbour) == address
    assert real_cloud.audit().findings == []

    join_public(real_cloud, None)
    assert neighbour.is_cut_off_from(inside, at=address)
    assert namespaces.links(None).keys() == before


def test_the_lan_mounts_a_share(host, real_cloud, stack):
    neighbour = lay_lan(stack, real_cloud.state.path, bridged=True)
    join_public(real_cloud, "lan")
    url = export_to(real_cloud.demo, neighbour.ip)
    programs.run(*namespaces.enter(neighbour.namespace), "nfs-ls", url)
    with pytest.raises(DriverError):
        programs.run("nfs-ls", url)  # The machine is on the same LAN, and has no rule.


def test_a_provider_that_cannot_be_joined_says_why_and_is_joined_when_it_can(host, real_cloud):
    admin = real_cloud.admin
    _, public = join_public(real_cloud, "lan")
    network = admin.get(public)
    assert network["status"] == "DOWN"
    namespaces.configure(
        None, "link add name uplink type veth peer name end", "address add 10.9.0.1/24 dev uplink"
    )
    real_cloud.run_periodic()
    real_cloud.run_periodic()
    assert admin.messages(network["id"]) == [
        "This machine itself uses uplink. Put it in a bridge, and name the bridge.",
        "This machine has no bridge or interface named uplink.",
    ]
    namespaces.configure(None, "address flush dev uplink")
    real_cloud.run_periodic()
    assert admin.get(public)["status"] == "ACTIVE"


@pytest.mark.slow
def test_attach_lets_the_machine_mount_shares_until_detach(machine, real_skerry):
    def addresses():
        cards = namespaces.describe(None, "-4", "address")
        return [each["local"] for card in cards for each in card["addr_info"]]

    url = export_to(real_skerry.client(MEMBER_CLOUD), "172.24.4.77")
    assert "172.24.4.77/24" in real_skerry.run("net", "attach", "public", "--ip", "172.24.4.77")
    programs.run("nfs-ls", url)
    assert [route["dst"] for route in namespaces.describe(None, "route")] == ["172.24.4.0/24"]
    real_skerry.run("check")

    real_skerry.down()
    assert addresses() == ["127.0.0.1"]
    real_skerry.start()
    programs.run("nfs-ls", url)
    real_skerry.run("net", "detach", "public")
    assert list(namespaces.links(None)) == ["lo"]
    with pytest.raises(DriverError, match="not attached"):
        real_skerry.run("net", "detach", "public")


def test_attach_reaches_hosts_and_refuses_a_range_that_the_machine_has(host, real_cloud, stack):
    demo, service = real_cloud.demo, real_cloud.node.network
    first, twin = make_subnet(demo), make_subnet(demo)
    (address,) = attach_machine(service, first["network_id"], None)
    assert attach_machine(service, first["network_id"], None) == [address]
    own = Host(stack, None, address.partition("/")[0])
    assert own.seen_by(host(first, **OPEN)) == own.ip
    assert own.is_cut_off_from(host(first))

    with pytest.raises(DriverError, match=r"overlaps with 10\.0\.0\.0/24"):
        attach_machine(service, twin["network_id"], None)
    assert demo.get(PORTS, network_id=twin["network_id"]) == []
    assert demo.get("/skerry/v1/messages") == []
