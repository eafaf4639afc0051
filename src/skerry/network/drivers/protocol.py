"""What a network driver does. Every call is safe to repeat."""

from collections.abc import Iterable, Mapping, Sequence
from ipaddress import ip_network
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from skerry.core.backend import when_gone
from skerry.core.inventory import Item
from skerry.host.interfaces import Interface
from skerry.host.requirements import Requirement

# The kinds of item that a plugged port, a `Cable` and a `Connector` are.
LINK, CABLE, CONNECTOR = "link", "link to a namespace", "router, uplink or attachment"
STANDBY_LINK = "standby link"

SEGMENT_DIGITS = 6  # So many first digits of a network's id are unique, and number its tunnel.

# Where a guest finds DHCP and DNS, and the metadata service. They are the same on every network.
RESOLVER_IP, METADATA_IP = "169.254.169.253", "169.254.169.254"
METADATA_PORT = 80
SERVICES_MAC = "fa:16:3f:a9:fe:fe"  # On every node, so that a guest that moves notices nothing.
DNS_DOMAIN = "skerry.internal"
ON_LINK = "0.0.0.0"  # The next hop of a route that needs no gateway.
ROUTER_OPTION = 3  # Of DHCPv4.


def eui64(cidr: str, mac: str) -> str:
    """Return the IPv6 address that a host derives from its MAC address in a /64."""
    octets = bytes.fromhex(mac.replace(":", ""))
    identifier = bytes([octets[0] ^ 2]) + octets[1:3] + b"\xff\xfe" + octets[3:]
    return str(ip_network(cidr)[int.from_bytes(identifier)])


class PlugAddress(Struct, frozen=True, kw_only=True):
    ip: str
    cidr: str
    gateway: str | None
    dhcp: bool
    nameservers: Sequence[str]
    routes: Sequence[tuple[str, str]]  # Destination and next hop.
    domain: str = ""  # The network's own.
    ipv6_mode: str | None = None  # "slaac", "dhcpv6-stateless" or "dhcpv6-stateful".
    advertised: bool = False  # A router on the subnet advertises that mode.
    scope_id: str | None = None

    @property
    def with_prefix(self) -> str:
        return f"{self.ip}/{self.cidr.partition('/')[2]}"

    @property
    def version(self) -> int:
        return 6 if ":" in self.ip else 4

    @property
    def search_domains(self) -> list[str]:
        if self.domain:
            return [self.domain]
        return [DNS_DOMAIN] if RESOLVER_IP in self.nameservers else []

    @property
    def all_routes(self) -> list[tuple[str, str]]:
        everywhere = "::/0" if self.version == 6 else "0.0.0.0/0"
        return [*self.routes, *([(everywhere, self.gateway)] if self.gateway else [])]

    @property
    def guest_routes(self) -> list[tuple[str, str]]:
        """Add routes to the resolver and the metadata service, so that neither needs a router."""
        services = [f"{ip}/32" for ip in (RESOLVER_IP, METADATA_IP) if self.version == 4]
        others = [route for route in self.all_routes if route[0] not in services]
        return [*((destination, ON_LINK) for destination in services), *others]


class FirewallRule(Struct, frozen=True, kw_only=True):
    """A rule of a security group. None matches anything."""

    inward: bool
    version: int
    protocol: int | None = None
    ports: tuple[int, int] | None = None
    icmp: tuple[int, int | None] | None = None  # Type and code.
    cidr: str | None = None
    group_id: str | None = None
    cidrs: list[str] | None = None  # Those of an address group. They do not overlap.


class PortSecurity(Struct, frozen=True, kw_only=True):
    """A port's firewall. The port sends only from its own addresses, and as its rules allow."""

    permits: Sequence[FirewallRule]
    group_ids: Sequence[str]  # That it is a member of.
    other_sources: Sequence[tuple[str, str]]  # An address or a CIDR, and a MAC address.


class DhcpOption(Struct, frozen=True):
    version: int
    number: int
    value: str | list[str]  # A user's printable text, or else addresses, domains or a number.


class Plug(Struct, frozen=True):
    """A port as the driver sees it. Its texts were parsed and formatted again, so are safe."""

    port_id: str
    network_id: str
    mac: str
    mtu: int
    addresses: Sequence[PlugAddress]
    guard: PortSecurity | None = None
    enabled: bool = True
    dhcp_options: list[DhcpOption] = []

    @property
    def sources(self) -> list[tuple[str, str]]:
        others = self.guard.other_sources if self.guard else ()
        return [*((address.ip, self.mac) for address in self.addresses), *others]

    @property
    def ipv4_addresses(self) -> list[str]:
        return [address.ip for address in self.addresses if address.version == 4]

    @property
    def interface(self) -> Interface:
        gateways = [address.gateway for address in self.addresses if address.gateway]
        return Interface([address.with_prefix for address in self.addresses], gateways, self.mac)


def offered_by_dhcp(plug: Plug) -> PlugAddress | None:
    return next((each for each in plug.addresses if each.dhcp and each.version == 4), None)


def offered_by_dhcpv6(plug: Plug) -> list[PlugAddress]:
    """Return the addresses whose subnets have DHCPv6, be it only for options."""
    return [each for each in plug.addresses if each.ipv6_mode not in (None, "slaac")]


class Zone(Struct, frozen=True, kw_only=True):
    """What a network's resolver answers. Names hold only letters, digits and hyphens."""

    network_id: str
    domain: str = ""  # The network's own, in which the hosts are as well.
    hosts: dict[str, list[str]] = {}  # The names of each address, without the domain.
    private_cidrs: list[str] = []  # Reverse queries for these are never forwarded.
    upstreams: list[str] = []  # Where other queries go. With none, they are refused.


class Traffic(NamedTuple):
    """The counters of a port, as its guest would give them."""

    rx_octets: int = 0
    rx_packets: int = 0
    rx_errors: int = 0
    rx_drop: int = 0
    tx_octets: int = 0
    tx_packets: int = 0
    tx_errors: int = 0
    tx_drop: int = 0


class Tap(NamedTuple):
    namespace: str
    name: str


class Flow(NamedTuple):
    """A connection that a firewall tracks. Its source is the side that opened it."""

    protocol: Literal["tcp", "udp"]
    source: str
    source_port: int
    destination: str
    destination_port: int


class Cable(Struct, frozen=True):
    """Joins a network to a namespace whose owner sets its addresses, such as a share server."""

    namespace: str
    network_id: str
    card: int = 0  # 1 for eth1, and so on.

    @property
    def key(self) -> str:
        return f"{self.namespace}+{self.card}" if self.card else self.namespace

    @classmethod
    def from_key(cls, key: str, network_id: str) -> "Cable":
        namespace, _, card = key.partition("+")
        return cls(namespace, network_id, int(card or 0))


class Forwarding(Struct, frozen=True, kw_only=True):
    """Leads a range of ports, first and last, to one port or to a range that is as long."""

    protocol: str  # "tcp" or "udp".
    floating: str
    ports: tuple[int, int]
    fixed: str
    fixed_ports: tuple[int, int]


class RouterPlan(Struct, frozen=True, kw_only=True, tag=True):
    id: str
    inside: Sequence[Plug]
    outside: Plug | None
    snat: bool
    floating: Sequence[tuple[str, str]]  # The floating address, and the fixed one.
    routes: Sequence[tuple[str, str]]  # Destination and next hop.
    forwardings: list[Forwarding] = []

    @property
    def plugs(self) -> list[Plug]:
        return [*self.inside, *([self.outside] if self.outside else [])]

    @property
    def network_ids(self) -> list[str]:
        return [plug.network_id for plug in self.plugs]


class Uplink(Struct, frozen=True, tag=True):
    """Joins a network to a bridge or an interface of this machine."""

    id: str
    network_id: str
    mtu: int
    interface: str

    @property
    def network_ids(self) -> list[str]:
        return [self.network_id]


class Attachment(Struct, frozen=True, tag=True):
    """A port that this machine itself uses."""

    id: str
    plug: Plug

    @property
    def network_ids(self) -> list[str]:
        return [self.plug.network_id]


Connector = RouterPlan | Uplink | Attachment
"""What connects a network to something outside it. It exists for as long as its rows do."""


class NetworkDriver(Protocol):
    @property
    def requirements(self) -> Sequence[Requirement]: ...

    def plug_guest(self, plug: Plug) -> Tap:
        """Make a tap device for the port, and serve it DHCP, DNS and metadata."""

    def traffic(self, port_id: str) -> Traffic:
        """Return what has crossed a guest's port since it was plugged in."""

    def plug_standby(self, plug: Plug) -> Tap:
        """Make a second tap device, on no network, for a guest that migrates within this node."""

    @when_gone(None)
    def unplug_standby(self, port_id: str) -> None: ...

    def activate(self, plug: Plug) -> None:
        """Draw a port's traffic to this node. A standby tap device takes the first one's place."""

    def answers_elsewhere(self, plug: Plug) -> bool:
        """Whether a guest on another node answers for a port that has just been plugged in here."""

    def flows(self, plug: Plug) -> Sequence[Flow]:
        """Return the open connections of a port that has security groups."""

    def add_flows(self, plug: Plug, flows: Sequence[Flow]) -> None:
        """Let through the answers of the connections that a port had on another node."""

    def plug_host(self, plug: Plug) -> str:
        """Make a namespace that holds the port's addresses, and return its name."""

    def refresh(self, plugs: Sequence[Plug]) -> None:
        """Given all ports in use, bring the leases and filters of those plugged in up to date."""

    def served_networks(self) -> Mapping[str, str]:
        """Return the namespace of DNS and metadata, for each network that has guests here."""

    def is_sole_sender(self, port_id: str, address: str) -> bool:
        """Whether a request for metadata from this address can come only from this guest's port."""

    def publish(self, zones: Sequence[Zone]) -> None:
        """Have the networks' resolvers answer from these zones."""

    def sync_connectors(self, connectors: Sequence[Connector]) -> Mapping[str, str]:
        """Build exactly these, and remove the rest. Return the reason for each failure, by id."""

    @when_gone(None)
    def unplug(self, port_id: str, network_id: str) -> None:
        """Undo either kind of plugging. A network's bridge and daemons go with its last port."""

    def connect(self, cable: Cable, mtu: int) -> None:
        """Give a namespace, which is made if need be, a card on a network."""

    @when_gone(None)
    def disconnect(self, cable: Cable) -> None:
        """Remove a cable, and leave its namespace."""

    def cables(self) -> Sequence[Cable]: ...

    def repair(self) -> None:
        """Restart the daemons that have died, and remove what nothing uses."""

    def inventory(self) -> Iterable[Item]:
        """Yield each `LINK`, `CABLE` and `CONNECTOR`, and what exists for each network."""
