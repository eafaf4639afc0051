"""Functions that make network resources for tests."""

NETWORKS, SUBNETS, PORTS = (f"/network/v2.0/{name}" for name in ("networks", "subnets", "ports"))
ROUTERS, FLOATING_IPS = "/network/v2.0/routers", "/network/v2.0/floatingips"
GROUPS, RULES = "/network/v2.0/security-groups", "/network/v2.0/security-group-rules"
POOLS, SCOPES = "/network/v2.0/subnetpools", "/network/v2.0/address-scopes"
POLICIES, ADDRESS_GROUPS = "/network/v2.0/rbac-policies", "/network/v2.0/address-groups"


def make_subnet(user, cidr="10.0.0.0/24", **fields):
    """Return the view of a subnet on a new network."""
    network = user.post(NETWORKS, network={"name": "net"})
    return user.post(SUBNETS, subnet={"network_id": network["id"], "cidr": cidr} | fields)


def public_subnet(user):
    (subnet,) = user.get(SUBNETS, name="public")
    return subnet


def make_port(user, subnet, **fields):
    return user.post(PORTS, port={"network_id": subnet["network_id"]} | fields)


def make_router(user, *subnets, gateway=False):
    info = {"network_id": public_subnet(user)["network_id"]} if gateway else None
    router = user.post(ROUTERS, router={"name": "router", "external_gateway_info": info})
    for subnet in subnets:
        user.put(f"{ROUTERS}/{router['id']}/add_router_interface", subnet_id=subnet["id"])
    return router


def make_group(user, **fields):
    return user.post(GROUPS, security_group={"name": "group"} | fields)


def allow(user, group, protocol, low=None, high=None, **fields):
    """Add a rule, by default for ingress."""
    rule = {"security_group_id": group["id"], "direction": "ingress", "protocol": protocol}
    rule |= {"port_range_min": low, "port_range_max": high}
    return user.post(RULES, security_group_rule=rule | fields)


def make_pool(user, *prefixes, **fields):
    return user.post(POOLS, subnetpool={"name": "pool", "prefixes": prefixes} | fields)


def share(user, object_type, object_id, project_id, action="access_as_shared"):
    """Return the path of a new RBAC policy."""
    policy = {"object_type": object_type, "object_id": object_id, "action": action}
    made = user.post(POLICIES, rbac_policy=policy | {"target_tenant": project_id})
    return f"{POLICIES}/{made['id']}"


def make_floating_ip(user):
    outside = {"floating_network_id": public_subnet(user)["network_id"]}
    return user.post(FLOATING_IPS, floatingip=outside)


def forward(user, floating, port, external, internal, **fields):
    """Return the path of a new port forwarding."""
    path = f"{FLOATING_IPS}/{floating['id']}/port_forwardings"
    ranges = {"external_port_range": external, "internal_port_range": internal}
    made = user.post(path, port_forwarding={"internal_port_id": port["id"]} | ranges | fields)
    return f"{path}/{made['id']}"
