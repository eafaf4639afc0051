"""A LAN for the provider `lan`, whose bridge or interface is `uplink`."""

from skerry.host import namespaces
from skerry.host.machine import Machine
from tests.network.factories import NETWORKS, public_subnet
from tests.network.hosts import Host


def lay_lan(stack, state_dir, *, bridged):
    """Return a machine on the LAN that `uplink` leads to."""
    namespace, card = f"{Machine(state_dir).tag}.lan", "nic" if bridged else "uplink"
    namespaces.create(namespace)
    commands = [f"link add name {card} type veth peer name eth0 netns {namespace}"]
    if bridged:
        commands += ["link add name uplink type bridge", "link set dev nic master uplink up"]
        commands += ["address add 172.24.4.251/24 dev uplink", "link set dev uplink up"]
    namespaces.configure(None, *commands)
    namespaces.configure(namespace, "address add 172.24.4.250/24 dev eth0", "link set dev eth0 up")
    return Host(stack, namespace, "172.24.4.250")


def join_public(cloud, provider):
    path = f"{NETWORKS}/{public_subnet(cloud.admin)['network_id']}"
    return cloud.admin.put(path, network={"provider:physical_network": provider}), path
