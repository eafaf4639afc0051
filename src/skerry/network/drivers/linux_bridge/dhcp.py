"""One dnsmasq for each network that has guests, for DHCP and DHCPv6.

It answers from a link-local address, so it takes none from the subnet. Leases are static and never
expire, so it keeps no state and a change is a restart.
"""

from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

from msgspec import structs

from skerry.core import files
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import namespaces
from skerry.host.daemons import Daemons
from skerry.network.drivers.linux_bridge import dnsmasq
from skerry.network.drivers.protocol import (
    ROUTER_OPTION,
    DhcpOption,
    Plug,
    PlugAddress,
    offered_by_dhcp,
    offered_by_dhcpv6,
)

_OPTIONS = (
    "quiet-dhcp6",
    "quiet-dhcp",
    "no-ping",
    "dhcp-authoritative",
    "dhcp-broadcast",
    "dhcp-ignore-clid",
    "dhcp-ignore=tag:!known",  # The machines of a provider network have their own server.
    "dhcp-lease-max=100000",
)


def serves(plug: Plug) -> bool:
    return bool(offered_by_dhcp(plug) or offered_by_dhcpv6(plug))


class DhcpServers:
    def __init__(self, directory: Path, daemons: Daemons) -> None:
        self._directory = directory
        self._daemons = daemons

    def add(self, plug: Plug, namespace: str) -> None:
        self._leases(plug.network_id).put(plug.port_id, plug)
        self.run(plug.network_id, namespace)

    def has_lease(self, plug: Plug) -> bool:
        return self._leases(plug.network_id).get(plug.port_id) is not None

    def remove(self, port_id: str, network_id: str, namespace: str) -> bool:
        """Withdraw a port's lease, if it has one. Return whether the server is still needed."""
        leases = self._leases(network_id)
        if not (self._directory / network_id).exists():
            return False
        leases.discard(port_id)
        if not leases.names():
            self._daemons.stop(network_id)
            files.remove_tree(self._directory / network_id)
            return False
        if namespaces.exists(namespace):
            self.run(network_id, namespace)
        return True

    def run(self, network_id: str, namespace: str) -> None:
        """Make sure that a server runs with the current leases."""
        leases = [plug for _, plug in self._leases(network_id).items()]
        directory = self._directory / network_id
        dnsmasq.keep_running(
            self._daemons, network_id, namespace, directory, _configuration(leases)
        )

    def stop(self, network_id: str) -> None:
        if (self._directory / network_id).exists():
            self._daemons.stop(network_id)

    def dead(self) -> list[str]:
        return [each for each in self._network_ids() if not self._daemons.is_running(each)]

    def inventory(self) -> Iterator[Item]:
        yield from (Item(network_id, "DHCP leases") for network_id in self._network_ids())
        yield from (Item(network_id, "DHCP server") for network_id in self._daemons.running())

    def _network_ids(self) -> list[str]:
        return [path.name for path in files.children(self._directory) if path.is_dir()]

    def _leases(self, network_id: str) -> JsonStore[Plug]:
        return JsonStore(self._directory / network_id / "leases", Plug)


def _configuration(leases: list[Plug]) -> Iterator[str]:
    """Of two lines for one option dnsmasq takes the later, so a port's follow its subnet's."""
    yield from _OPTIONS
    tags: dict[str, str] = {}
    for number, plug in enumerate(leases):
        four, sixes = offered_by_dhcp(plug), offered_by_dhcpv6(plug)
        for address in [four, *sixes] if four else sixes:
            if address.cidr not in tags:
                tag = tags[address.cidr] = f"subnet{len(tags)}"
                yield from _subnet(tag, address, plug.mtu) if address is four else _subnet6(address)
        leased = [four.ip] if four else []
        # Also where it is stateless, since dnsmasq knows a host only where it has its address.
        leased += [f"[{each.ip}]" for each in sixes]
        yield ",".join([f"dhcp-host={plug.mac}", f"set:port{number}", *leased, "infinite"])
        yield from (f"dhcp-option=tag:port{number},{option}" for option in _own_options(plug))


def _own_options(plug: Plug) -> Iterator[str]:
    """A request that asks for no address names no subnet, so those of DHCPv6 are all here."""
    sixes = offered_by_dhcpv6(plug)
    if servers := dnsmasq.ipv6_nameservers(ip for each in sixes for ip in each.nameservers):
        yield ",".join(["option6:dns-server", *servers])
    if sixes and sixes[0].domain:
        yield f"option6:domain-search,{sixes[0].domain}"
    for option in plug.dhcp_options:
        yield ",".join([f"{'option6:' * (option.version == 6)}{option.number}", *_values(option)])
        if (option.version, option.number) == (4, ROUTER_OPTION) and (own := offered_by_dhcp(plug)):
            routed = structs.replace(own, gateway=next(iter(option.value), None))
            yield ",".join(["option:classless-static-route", *_routes(routed)])


def _values(option: DhcpOption) -> list[str]:
    """Between quotes, dnsmasq gives no character a meaning but these two."""
    if isinstance(option.value, list):
        return option.value
    return ['"' + option.value.replace("\\", "\\\\").replace('"', '\\"') + '"']


def _routes(address: PlugAddress) -> list[str]:
    return [part for route in address.guest_routes for part in route]


def _subnet6(address: PlugAddress) -> Iterator[str]:
    cidr = IPv6Network(address.cidr)
    yield f"shared-network=eth0,{cidr.network_address}"
    yield f"dhcp-range={cidr.network_address},static,{cidr.prefixlen},infinite"


def _subnet(tag: str, address: PlugAddress, mtu: int) -> Iterator[str]:
    cidr = IPv4Network(address.cidr)
    yield f"shared-network=eth0,{cidr.network_address}"
    yield f"dhcp-range=set:{tag},{cidr.network_address},static,{cidr.netmask},infinite"
    # An option with no value is left out of the reply, where dnsmasq would offer itself.
    options = {
        "router": [address.gateway] if address.gateway else [],
        "dns-server": [server for server in address.nameservers if ":" not in server],
        "domain-name": address.search_domains,
        "mtu": [str(mtu)],
        # A client that is given routes ignores the router option, so the default route is here too.
        "classless-static-route": _routes(address),
    }
    for name, values in options.items():
        yield ",".join([f"dhcp-option=tag:{tag}", f"option:{name}", *values])
