"""The rows of the network service."""

from collections.abc import Callable

from skerry.core import quota
from skerry.core.counters import Charges
from skerry.core.table import Owned, Record, Table


class Described(Owned, frozen=True, kw_only=True):
    name: str = ""
    description: str = ""


class Network(Described, frozen=True, kw_only=True):
    shared: bool = False
    external: bool = False
    mtu: int = 1500
    port_security_enabled: bool = True  # What its new ports start with.
    provider: str | None = None  # The configured bridge or interface that it is joined to.
    is_public: bool = False  # The seeded network on which shares without a server are exported.


class Subnet(Described, frozen=True, kw_only=True):
    network_id: str
    ip_version: int
    cidr: str
    gateway_ip: str | None
    enable_dhcp: bool
    allocation_pools: list[tuple[str, str]]  # First and last address.
    dns_nameservers: list[str]
    host_routes: list[tuple[str, str]]  # Destination and next hop.


class Port(Described, frozen=True, kw_only=True):
    network_id: str
    mac_address: str
    device_id: str = ""
    device_owner: str = ""
    admin_state_up: bool = True
    port_security_enabled: bool = False
    security_groups: list[str] = []
    allowed_address_pairs: list[tuple[str, str]] = []  # An address or a CIDR, and a MAC address.
    bound: bool = False  # Skerry itself uses it, for the device, so users cannot take it away.
    transient: bool = False  # It was made for the device, and goes with it.
    node: str | None = None  # If it is a node's own, or that of a command which runs there.
    position: int = 0  # Among the device's ports.

    @property
    def is_guest(self) -> bool:
        return self.device_owner.startswith("compute:")


class Address(Record, frozen=True, kw_only=True):
    port_id: str
    subnet_id: str
    ip: str


class Router(Described, frozen=True, kw_only=True):
    admin_state_up: bool = True
    enable_snat: bool = True
    routes: list[tuple[str, str]] = []  # Destination and next hop.


class FloatingIp(Described, frozen=True, kw_only=True):
    """A port of its own holds its address. The last three fields are set together."""

    floating_network_id: str
    floating_ip_address: str
    port_id: str | None = None
    fixed_ip_address: str | None = None
    router_id: str | None = None


class SecurityGroup(Described, frozen=True, kw_only=True):
    pass


class SecurityRule(Described, frozen=True, kw_only=True):
    security_group_id: str
    direction: str
    ethertype: str
    protocol: str | None = None
    port_range_min: int | None = None  # For ICMP, the type.
    port_range_max: int | None = None  # For ICMP, the code.
    remote_ip_prefix: str | None = None
    remote_group_id: str | None = None


def _one_of(resource: str) -> Callable[[Owned], Charges]:
    return lambda row: quota.charge("network", row.project_id, {resource: 1})


NETWORKS = Table(
    "networks", Network, "network", indexes=["project_id"], charges=_one_of("networks")
)
SUBNETS = Table(
    "subnets",
    Subnet,
    "subnet",
    indexes=["project_id"],
    references={"network_id": "networks"},
    charges=_one_of("subnets"),
)
PORTS = Table(
    "ports",
    Port,
    "port",
    indexes=["project_id", "device_id", "device_owner"],
    unique=[("mac_address", "network_id")],
    references={"network_id": "networks"},
    charges=_one_of("ports"),
)
ADDRESSES = Table(
    "addresses",
    Address,
    "address",
    unique=[("ip", "subnet_id")],
    references={"port_id": "ports", "subnet_id": "subnets"},
)
ROUTERS = Table("routers", Router, "router", indexes=["project_id"], charges=_one_of("routers"))
FLOATING_IPS = Table(
    "floating_ips",
    FloatingIp,
    "floating IP",
    indexes=["project_id"],
    references={"floating_network_id": "networks", "port_id": "ports", "router_id": "routers"},
    charges=_one_of("floatingips"),
)
SECURITY_GROUPS = Table(
    "security_groups",
    SecurityGroup,
    "security group",
    indexes=["project_id"],
    charges=_one_of("security_groups"),
)
SECURITY_RULES = Table(
    "security_group_rules",
    SecurityRule,
    "security group rule",
    indexes=["project_id"],
    references={"security_group_id": "security_groups", "remote_group_id": "security_groups"},
    charges=_one_of("security_group_rules"),
)
