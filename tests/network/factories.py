NETWORKS, SUBNETS, PORTS = (f"/network/v2.0/{name}" for name in ("networks", "subnets", "ports"))


def make_subnet(user, cidr="10.0.0.0/24", **fields):
    """Return the view of a subnet on a new network."""
    network = user.post(NETWORKS, network={"name": "net"})
    return user.post(SUBNETS, subnet={"network_id": network["id"], "cidr": cidr} | fields)
