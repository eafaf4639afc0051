"""What a network offers its guests: DHCP, DNS and metadata.

Each node runs them for its own guests, in one namespace for each network. They answer from
link-local addresses, so they need no port and take no address from a subnet. DHCP and DNS are
daemons. The metadata server is part of Skerry, and opens a socket in each of these namespaces.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.core.inventory import Item
from skerry.host import interfaces, namespaces
from skerry.host.machine import Machine
from skerry.network.drivers.linux_bridge import dhcp, fabric
from skerry.network.drivers.linux_bridge.dhcp import DhcpServers
from skerry.network.drivers.linux_bridge.dns import Resolvers
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.linux_bridge.guest_service_rules import LINK_LOCAL
from skerry.network.drivers.protocol import (
    METADATA_IP,
    METADATA_PORT,
    RESOLVER_IP,
    SERVICES_MAC,
    Plug,
    Zone,
    offered_by_dhcpv6,
)

# dnsmasq serves DHCPv6 only on a card that has a /64 besides its link-local one.
_UNUSED_IPV6 = "fd00:a9fe::a9fe:a9fd/64"
_DNS = f"ip daddr {RESOLVER_IP} tcp dport 53 ct state new"
_METADATA = f"ip daddr {METADATA_IP} tcp dport {METADATA_PORT} tcp flags & syn == syn"
_RULES = (
    "table ip limits {",
    "set connections { type ipv4_addr; flags dynamic; }",
    "set rates { type ipv4_addr; flags dynamic, timeout; timeout 1m; }",
    "chain input { type filter hook input priority 0;",
    # dnsmasq serves 20 TCP connections at once, and one guest must not take them all.
    f"{_DNS} add @connections {{ ip saddr ct count over 4 }} reject with tcp reset",
    f"{_METADATA} update @rates {{ ip saddr limit rate over 50/second burst 200 packets }} drop",
    "}",
    "chain output { type filter hook output priority 0;",
    # While Skerry restarts nothing listens. A guest that is not refused keeps trying to connect.
    f"tcp sport {METADATA_PORT} tcp flags & rst == rst tcp sequence 0 drop",
    "}",
    "}",
)


class GuestServices:
    def __init__(self, where: Fabric, directory: Path, machine: Machine) -> None:
        self._fabric = where
        self._dhcp = DhcpServers(directory / "dhcp", machine.daemons("dhcp"))
        self._dns = Resolvers(directory / "dns", machine)
        self._connected: dict[str, int] = {}  # The MTU of each network that this process set up.

    def add(self, plug: Plug) -> None:
        """Serve a guest's port, or follow a change of it."""
        namespace = self._fabric.namespace(plug.network_id)
        self._connect(plug.network_id, namespace, plug.mtu)
        namespaces.configure(namespace, *_interface_setup(plug))
        if dhcp.serves(plug):
            self._dhcp.add(plug, namespace)
        else:
            self._dhcp.remove(plug.port_id, plug.network_id, namespace)
        self._dns.run(plug.network_id, namespace)

    def has_lost_lease(self, plug: Plug) -> bool:
        return dhcp.serves(plug) and not self._dhcp.has_lease(plug)

    def forget_addresses(self, plug: Plug) -> None:
        """Undo the neighbour entries of `add`, since another host may get these addresses."""
        if namespaces.exists(namespace := self._fabric.namespace(plug.network_id)):
            flushes = (f"neighbour flush to {ip} nud permanent" for ip in plug.ipv4_addresses)
            namespaces.configure(namespace, *flushes)

    def remove(self, port_id: str, network_id: str, *, is_last: bool) -> None:
        """Stop serving a port. The services stop with the network's last guest on this node."""
        namespace = self._fabric.namespace(network_id)
        self._dhcp.remove(port_id, network_id, namespace)
        if is_last:
            self._connected.pop(network_id, None)
            self._dns.remove(network_id)
            self._fabric.delete_link(fabric.interface(fabric.DHCP, network_id))
            namespaces.delete(namespace)

    def namespaces(self) -> dict[str, str]:
        """Return the namespace of each network that is being served."""
        known = {each: self._fabric.namespace(each) for each in self._dns.network_ids()}
        return {network_id: name for network_id, name in known.items() if namespaces.exists(name)}

    def publish(self, zones: Sequence[Zone]) -> None:
        served = self.namespaces()
        for zone in zones:
            if zone.network_id in served:
                self._dns.publish(zone, served[zone.network_id])

    def restart_dead(self) -> None:
        for network_id in self._dhcp.dead():
            if namespaces.exists(namespace := self._fabric.namespace(network_id)):
                self._dhcp.run(network_id, namespace)
        for network_id, namespace in self.namespaces().items():
            self._dns.run(network_id, namespace)

    def inventory(self) -> Iterator[Item]:
        yield from self._dhcp.inventory()
        yield from self._dns.inventory()

    def _connect(self, network_id: str, namespace: str, mtu: int) -> None:
        known_mtu = self._connected.pop(network_id, None)
        if interfaces.NAME not in namespaces.link_names(namespace):
            known_mtu = None
            self._dhcp.stop(network_id)  # They would listen on a card that has gone.
            self._dns.stop(network_id)
        if known_mtu != mtu:
            self._fabric.connect_namespace(fabric.DHCP, network_id, namespace, network_id, mtu)
            namespaces.replace_rules(namespace, _RULES)
        self._connected[network_id] = mtu


def _interface_setup(plug: Plug) -> Iterator[str]:
    card = interfaces.NAME
    yield "link set dev lo up"
    yield f"link set dev {card} address {SERVICES_MAC} up"
    yield from (f"address replace {ip}/32 dev {card}" for ip in (RESOLVER_IP, METADATA_IP))
    yield f"route replace default dev {card} src {RESOLVER_IP}"
    if offered_by_dhcpv6(plug):
        yield f"address replace {LINK_LOCAL}/64 dev {card} nodad"
        yield f"address replace {_UNUSED_IPV6} dev {card} nodad noprefixroute"
    for ip in plug.ipv4_addresses:  # Without ARP, no other guest can divert the answers.
        yield f"neighbour replace {ip} lladdr {plug.mac} dev {card} nud permanent"
