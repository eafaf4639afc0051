"""Sample network resources, for the tests that call every route."""

from tests.network import factories as make
from tests.network.factories import FLOATING_IPS, NETWORKS, SUBNETS
from tests.support.scenarios import id_in

SHAPES = {"PUT /quotas/{project_id}": {"network": int}}
_FLOATING = "/floatingips/{floating_id}"
NEEDED = {
    f"PUT /routers/{{router_id}}/{verb}_router_interface": "subnet_id" for verb in ("add", "remove")
} | {
    "POST /subnets": "cidr",
    f"POST {_FLOATING}/port_forwardings": "internal_port_id internal_port external_port",
}
_ROUTER = "PUT /routers/{router_id}"
REACHING = {
    "POST /floatingips port_id": {"project_id": "project_id"},
    f"PUT {_FLOATING} port_id": {"floating_id": "idle_floating_ip"},
    "POST /subnets subnetpool_id": {"network_id": "bare_network"},
    "POST /ports security_groups": {"project_id": "project_id"},
    f"{_ROUTER}/add_router_interface port_id": {"subnet_id": None, "router_id": "bare_router"},
    f"{_ROUTER}/remove_router_interface port_id": {"subnet_id": None, "port_id": "router_port"},
}


def furnish(cloud, user, name):
    named = {"name": name, "description": name, "tags": ["tag"]}
    network = user.post(NETWORKS, network=named)
    subnet = user.post(SUBNETS, subnet=named | {"network_id": network["id"], "cidr": "10.0.0.0/24"})
    router, group = make.make_router(user, subnet, gateway=True), make.make_group(user, **named)
    port = make.make_port(user, subnet, security_groups=[group["id"]], **named)
    outside = {"floating_network_id": make.public_subnet(user)["network_id"]}
    floating = user.post(FLOATING_IPS, floatingip=outside | {"tags": ["tag"]})
    # A router that has floating IPs keeps its gateway, so this one has a router of its own.
    forwarding, behind = make.make_floating_ip(user), make.make_subnet(user)
    make.make_router(user, behind, gateway=True)
    served = make.make_port(user, behind)
    for path in (f"{make.ROUTERS}/{router['id']}", f"{FLOATING_IPS}/{forwarding['id']}"):
        user.request("PUT", f"{path}/tags/tag")
    scope = user.post(make.SCOPES, address_scope={"name": name, "ip_version": 4})
    addresses = user.post(make.ADDRESS_GROUPS, address_group={"name": name})
    return outside | {
        "policy_id": id_in(make.share(user, "network", network["id"], "partner")),
        "object_id": network["id"],
        "internal_port_id": served["id"],
        "binding:host_id": "host",
        "object_type": "network",
        "address_scope_id": scope["id"],
        **dict.fromkeys(["address_group_id", "remote_address_group_id"], addresses["id"]),
        "subnetpool_id": make.make_pool(user, "10.1.0.0/16", **named)["id"],
        "prefixes": "10.1.0.0/16",
        "addresses": "10.9.0.0/16",
        "forwarding_id": id_in(make.forward(user, forwarding, served, 80, 80, description=name)),
        **dict.fromkeys(["network_id", "neutron_net_id", "uuid"], network["id"]),
        **dict.fromkeys(["subnet_id", "neutron_subnet_id"], subnet["id"]),
        **dict.fromkeys(["port_id", "port"], port["id"]),
        **dict.fromkeys(["group_id", "security_group_id", "remote_group_id"], group["id"]),
        "security_groups": group["id"],
        "rule_id": make.allow(user, group, "tcp", description=name)["id"],
        **dict.fromkeys(["router_id", "device_id"], router["id"]),
        "bare_network": user.post(NETWORKS, network={})["id"],
        "bare_router": user.post(make.ROUTERS, router={})["id"],
        "router_port": user.get(make.PORTS, device_id=router["id"], network_id=network["id"])[0][
            "id"
        ],
        "floating_id": forwarding["id"],
        "idle_floating_ip": floating["id"],
        "alias": "router",
        "tag": "tag",
        "direction": "ingress",
        "cidr": "10.1.0.0/24",
        "ip_address": "10.0.0.99",
    }
