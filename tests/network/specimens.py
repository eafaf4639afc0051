from tests.network import factories as make
from tests.network.factories import FLOATING_IPS, NETWORKS, SUBNETS

SHAPES = {"PUT /quotas/{project_id}": {"network": int}}
NEEDED = {
    f"PUT /routers/{{router_id}}/{verb}_router_interface": "subnet_id" for verb in ("add", "remove")
}


def furnish(cloud, user, name):
    named = {"name": name, "description": name}
    network = user.post(NETWORKS, network=named)
    subnet = user.post(SUBNETS, subnet=named | {"network_id": network["id"], "cidr": "10.0.0.0/24"})
    router, group = make.make_router(user, subnet, gateway=True), make.make_group(user, **named)
    port = make.make_port(user, subnet, security_groups=[group["id"]], **named)
    outside = {"floating_network_id": make.public_subnet(user)["network_id"]}
    return outside | {
        **dict.fromkeys(["network_id", "neutron_net_id", "uuid"], network["id"]),
        **dict.fromkeys(["subnet_id", "neutron_subnet_id"], subnet["id"]),
        **dict.fromkeys(["port_id", "port"], port["id"]),
        **dict.fromkeys(["group_id", "security_group_id", "remote_group_id"], group["id"]),
        "security_groups": group["id"],
        "rule_id": make.allow(user, group, "tcp", description=name)["id"],
        "router_id": router["id"],
        "floating_id": user.post(FLOATING_IPS, floatingip=outside)["id"],
        "alias": "router",
        "direction": "ingress",
        "cidr": "10.1.0.0/24",
        "ip_address": "10.0.0.99",
    }
