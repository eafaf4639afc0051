"""The network cards of a namespace that acts as a host."""

from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_interface

from msgspec import Struct

from skerry.host import namespaces

NAME = "eth0"

_TABLES = 1000  # Each card but the first has a routing table, whose number is this plus its own.


class Interface(Struct, frozen=True):
    """The addresses of a network card. Its texts were parsed and formatted again, so are safe."""

    addresses: Sequence[str]  # With their prefixes: "10.0.0.5/24".
    gateways: Sequence[str] = ()
    mac: str | None = None

    @property
    def ips(self) -> list[str]:
        return [address.partition("/")[0] for address in self.addresses]


def name_of(card: int) -> str:
    return f"eth{card}"


def shortest(network: IPv4Network | IPv6Network) -> str:
    """Write a network of one address without its prefix."""
    return str(network.network_address if network.num_addresses == 1 else network)


def read(namespace: str) -> Interface:
    """Describe all of a namespace's cards as one."""
    cards = namespaces.describe(namespace, "address")
    routes = [r for v in ("-4", "-6") for r in namespaces.describe(namespace, v, "route")]
    return Interface(
        [
            f"{address['local']}/{address['prefixlen']}"
            for card in cards
            for address in card["addr_info"]
            if address["scope"] == "global"
        ],
        [route["gateway"] for route in routes if route["dst"] == "default" and "gateway" in route],
        next((card["address"] for card in cards if card["ifname"] == NAME), None),
    )


def configure(namespace: str, interface: Interface, card: int = 0) -> None:
    """Bring a card up with these addresses. Doing so a second time disturbs no traffic."""
    name, commands = name_of(card), ["link set dev lo up"]
    if interface.mac and interface.mac != namespaces.links(namespace)[name]["address"]:
        commands.append(f"link set dev {name} address {interface.mac}")
    commands.append(f"link set dev {name} up")
    for address in interface.addresses:
        nodad = " nodad" if ":" in address else ""  # It is known to be unique.
        commands.append(f"address replace {address} dev {name}{nodad}")
    gateways = [gateway for gateway in interface.gateways if gateway not in interface.ips]
    if card == 0:
        commands += [f"route replace default via {gateway} dev {name}" for gateway in gateways]
    namespaces.configure(namespace, *commands)
    if card:
        _route_by_source(namespace, Interface(interface.addresses, gateways), card)


def announce(namespace: str, card: int) -> None:
    """Broadcast a card's addresses, so that every bridge learns where they are now."""
    namespaces.switch_on(namespace, "ipv4/conf/all/arp_notify")
    mac = namespaces.links(namespace)[name := name_of(card)]["address"]
    namespaces.configure(namespace, f"link set dev {name} address {mac}")


def _route_by_source(namespace: str, interface: Interface, card: int) -> None:
    """Send replies out of the card that was asked, and not by the first card's default route."""
    name, table = name_of(card), _TABLES + card
    own = [ip_interface(address) for address in interface.addresses]
    for version in {address.version for address in own}:
        addresses = [address for address in own if address.version == version]
        gateways = [each for each in interface.gateways if ip_address(each).version == version]
        namespaces.configure(
            namespace,
            *(f"route replace {each.network} dev {name} table {table}" for each in addresses),
            *(f"route replace default via {each} dev {name} table {table}" for each in gateways),
            f"rule flush table {table}",
            *(f"rule add from {each.ip} lookup {table} priority {table}" for each in addresses),
            ip_version=version,
        )
