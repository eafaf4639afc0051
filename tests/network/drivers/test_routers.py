"""Routers, source NAT and floating IPs, with real packets."""

import pytest

from skerry.host import namespaces
from tests.network.factories import (
    FLOATING_IPS,
    NETWORKS,
    POOLS,
    ROUTERS,
    SCOPES,
    forward,
    make_floating_ip,
    make_pool,
    make_router,
    make_subnet,
    public_subnet,
)
from tests.network.hosts import carries, hosts_of
from tests.support import machine as machines

OPEN = {"port_security_enabled": False}


def gateway_address(router):
    return router["external_gateway_info"]["external_fixed_ips"][0]["ip_address"]


@pytest.fixture
def outsider(host, real_cloud):
    return host(public_subnet(real_cloud.admin), real_cloud.admin, **OPEN)


@pytest.mark.parametrize(
    "cidrs", [("10.1.0.0/24", "10.2.0.0/24"), ("fd00:1::/64", "fd00:2::/64")], ids=["IPv4", "IPv6"]
)
def test_a_router_joins_subnets_for_as_long_as_it_has_them(host, demo, cidrs):
    left, right = (make_subnet(demo, each, ip_version=6 if ":" in each else 4) for each in cidrs)
    first, second = host(left), host(right)
    assert first.is_cut_off_from(second)
    router = f"{ROUTERS}/{make_router(demo, left, right)['id']}"
    assert first.seen_by(second) == first.ip

    demo.put(router, router={"admin_state_up": False})
    assert first.is_cut_off_from(second)
    demo.put(router, router={"admin_state_up": True})
    assert second.seen_by(first) == second.ip
    demo.put(f"{router}/remove_router_interface", subnet_id=right["id"])
    assert first.is_cut_off_from(second)


def test_security_groups_hold_across_a_router(host, demo):
    left, right = make_subnet(demo, "10.1.0.0/24"), make_subnet(demo, "10.2.0.0/24")
    make_router(demo, left, right)
    guarded, other = host(left), host(right, **OPEN)
    assert guarded.seen_by(other) == guarded.ip
    assert other.is_cut_off_from(guarded)


def test_a_static_route_leads_to_a_subnet_behind_another_router(host, demo):
    near, middle, far = (make_subnet(demo, f"10.{n}.0.0/24") for n in (1, 2, 3))
    first, second = make_router(demo, near, middle), make_router(demo, far)
    port = demo.post("/network/v2.0/ports", port={"network_id": middle["network_id"]})
    demo.put(f"{ROUTERS}/{second['id']}/add_router_interface", port_id=port["id"])
    onward = {"destination": far["cidr"], "nexthop": port["fixed_ips"][0]["ip_address"]}
    back = {"destination": "0.0.0.0/0", "nexthop": middle["gateway_ip"]}
    demo.put(f"{ROUTERS}/{first['id']}", router={"routes": [onward]})
    demo.put(f"{ROUTERS}/{second['id']}", router={"routes": [back]})
    client, server = host(near), host(far)
    assert client.seen_by(server) == client.ip
    demo.put(f"{ROUTERS}/{first['id']}", router={"routes": []})
    assert client.is_cut_off_from(server)


def test_source_nat_lets_hosts_out_and_nobody_in(host, demo, outsider):
    subnet = make_subnet(demo)
    router = make_router(demo, subnet, gateway=True)
    inside = host(subnet, **OPEN)
    near, far = inside.connect(outsider)
    assert far.getpeername()[0] == gateway_address(router)

    route = f"route add {subnet['cidr']} via {gateway_address(router)}"
    namespaces.configure(outsider.namespace, route)
    assert not outsider.datagram_reaches(inside, expected=False)
    # Share access rules on the external network trust its addresses.
    assert not inside.datagram_reaches(outsider, source="172.24.4.200", expected=False)

    demo.put(f"{ROUTERS}/{router['id']}", router={"external_gateway_info": None})
    assert not carries(near, far, expected=False)


def test_without_source_nat_hosts_keep_their_addresses(host, demo, outsider, real_cloud):
    subnet = make_subnet(demo)
    router = make_router(demo, subnet, gateway=True)
    info = router["external_gateway_info"] | {"enable_snat": False}
    real_cloud.admin.put(f"{ROUTERS}/{router['id']}", router={"external_gateway_info": info})
    route = f"route add {subnet['cidr']} via {gateway_address(router)}"
    namespaces.configure(outsider.namespace, route)
    inside = host(subnet, **OPEN)
    assert inside.seen_by(outsider) == inside.ip
    assert outsider.seen_by(inside) == outsider.ip


def test_a_floating_ip_stands_for_one_port_at_a_time(host, demo, outsider):
    subnet = make_subnet(demo)
    router = make_router(demo, subnet, gateway=True)
    first, second = host(subnet, **OPEN), host(subnet, **OPEN)
    new = {"floating_network_id": outsider.port["network_id"], "port_id": first.port["id"]}
    floating = demo.post(FLOATING_IPS, floatingip=new)
    address = floating["floating_ip_address"]
    inward, outward = outsider.connect(first, at=address), first.connect(outsider)
    assert inward[1].getpeername()[0] == outsider.ip
    assert outward[1].getpeername()[0] == address
    assert second.seen_by(first, at=address) == gateway_address(router)
    assert first.seen_by(first, at=address) == address

    demo.put(f"{FLOATING_IPS}/{floating['id']}", floatingip={"port_id": second.port["id"]})
    assert outsider.seen_by(second, at=address) == outsider.ip
    assert first.seen_by(outsider) == gateway_address(router)
    assert not carries(*inward, expected=False)
    assert not carries(*outward, expected=False)


def test_a_floating_ip_that_moves_to_another_router_is_found_there(host, demo, outsider):
    subnets = [make_subnet(demo), make_subnet(demo)]
    new = {"floating_network_id": outsider.port["network_id"]}
    floating = demo.post(FLOATING_IPS, floatingip=new)
    address = floating["floating_ip_address"]
    for subnet in subnets:
        make_router(demo, subnet, gateway=True)
    for inside in [host(subnet, **OPEN) for subnet in subnets]:
        demo.put(f"{FLOATING_IPS}/{floating['id']}", floatingip={"port_id": inside.port["id"]})
        with outsider.socket() as caller:
            inside.listener(80)
            caller.settimeout(4)  # Less than a stale neighbour entry would last.
            caller.connect((address, 80))
            assert inside.listener(80).accept()[1][0] == outsider.ip


def test_routers_outlive_skerry_and_return_after_down_or_a_reboot(machine, real_cloud):
    demo = real_cloud.demo
    left, right = make_subnet(demo, "10.1.0.0/24"), make_subnet(demo, "10.2.0.0/24")
    make_router(demo, left, right)
    with hosts_of(real_cloud) as host:
        near, far = host(left).connect(host(right))
        real_cloud.stop()
        assert carries(near, far)
        real_cloud.start()
        assert carries(far, near)
    for interrupt in (real_cloud.down, lambda: machines.sweep(real_cloud.state.path)):
        interrupt()
        assert not machines.leftovers(real_cloud.state.path)
        real_cloud.restart()
        with hosts_of(real_cloud) as host:
            host(left).connect(host(right))


def test_forwarded_ports_lead_to_their_hosts_until_they_are_deleted(host, demo, outsider):
    subnet = make_subnet(demo)
    make_router(demo, subnet, gateway=True)
    web, mail, floating = host(subnet, **OPEN), host(subnet, **OPEN), make_floating_ip(demo)
    address = floating["floating_ip_address"]

    def reach(client, server, external, internal):
        listener, near = server.listener(internal), client.socket()
        near.connect((address, external))
        return near, listener.accept()[0]

    single = forward(demo, floating, web.port, 8080, 80)
    forward(demo, floating, mail.port, "2000:2002", "3000:3002")
    forward(demo, floating, mail.port, "4000:4002", "4000:4002")
    for client, external, internal in (
        (outsider, 2001, 3001),
        (outsider, 4002, 4002),
        (web, 2002, 3002),
    ):
        near, far = reach(client, mail, external, internal)
        with far:
            assert carries(far, near)
    assert outsider.is_cut_off_from(web, 80, at=address)
    near, far = reach(outsider, web, 8080, 80)
    with far:
        assert far.getpeername()[0] == outsider.ip
        demo.remove(single)
        assert not carries(near, far, expected=False)


def test_a_router_translates_nothing_within_a_scope_and_keeps_scopes_apart(host, real_cloud):
    admin = real_cloud.admin
    scope_id = admin.post(SCOPES, address_scope={"ip_version": 4})["id"]
    pool = make_pool(admin, "10.8.0.0/16", address_scope_id=scope_id)
    outside, scoped = (
        make_subnet(admin, f"10.8.{n}.0/24", subnetpool_id=pool["id"]) for n in (0, 1)
    )
    unscoped = make_subnet(admin, "10.9.0.0/24")
    admin.put(f"{NETWORKS}/{outside['network_id']}", network={"router:external": True})
    router = f"{ROUTERS}/{make_router(admin, scoped, unscoped)['id']}"
    info = {"external_gateway_info": {"network_id": outside["network_id"]}}
    gateway = gateway_address(admin.put(router, router=info)["router"])
    far, near, other = (host(each, admin, **OPEN) for each in (outside, scoped, unscoped))
    far.configure(f"route add {scoped['cidr']} via {gateway}")
    assert (near.seen_by(far), far.seen_by(near), other.seen_by(far)) == (near.ip, far.ip, gateway)
    assert other.is_cut_off_from(near)

    admin.put(f"{POOLS}/{pool['id']}", subnetpool={"address_scope_id": None})
    assert (near.seen_by(far), other.seen_by(near)) == (gateway, other.ip)
