"""The one network card of a namespace that acts as a host."""

from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network

from msgspec import Struct

from skerry.host import namespaces

NAME = "eth0"


class Interface(Struct, frozen=True):
    """The addresses of a network card. Its texts were parsed and formatted again, so are safe."""

    addresses: Sequence[str]  # With their prefixes: "10.0.0.5/24".
    gateways: Sequence[str] = ()
    mac: str | None = None

    @property
    def ips(self) -> list[str]:
        return [address.partition("/")[0] for address in self.addresses]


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


def configure(namespace: str, interface: Interface) -> None:
    """Bring the card up with these addresses. Doing so a second time disturbs no traffic."""
    commands = ["link set dev lo up"]
    if interface.mac and interface.mac != namespaces.links(namespace)[NAME]["address"]:
        commands.append(f"link set dev {NAME} address {interface.mac}")
    commands.append(f"link set dev {NAME} up")
    for address in interface.addresses:
        nodad = " nodad" if ":" in address else ""  # It is known to be unique.
        commands.append(f"address replace {address} dev {NAME}{nodad}")
    for gateway in interface.gateways:
        if gateway not in interface.ips:
            commands.append(f"route replace default via {gateway} dev {NAME}")
    namespaces.configure(namespace, *commands)
