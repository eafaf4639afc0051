"""The rows of the network service."""

from collections.abc import Callable

from skerry.core import quota
from skerry.core.counters import Charges
from skerry.core.table import Owned, Record, Table


class Described(Owned, frozen=True, kw_only=True):
    name: str = ""
    description: str = ""
    tags: list[str] = []
    revision_number: int = 1


class Network(Described, frozen=True, kw_only=True):
    shared: bool = False  # With every project. Both follow its RBAC policies.
    external: bool = False  # For any project.
    mtu: int = 1500
    port_security_enabled: bool = True  # What its new ports start with.
    provider: str | None = None  # The configured bridge or interface that it is joined to.
    is_public: bool = False  # The seeded network on which shares without a server are exported.
    dns_domain: str = ""  # With its final dot.
    availability_zone_hints: list[str] = []


class AddressScope(Described, frozen=True, kw_only=True):
    ip_version: int


class SubnetPool(Described, frozen=True, kw_only=True):
    ip_version: int
    prefixes: list[str]
    min_prefixlen: int
    default_prefixlen: int
    max_prefixlen: int
    default_quota: int | None = None  # For each project: IPv4 addresses, or IPv6 /64 networks.
    is_default: bool = False
    address_scope_id: str | None = None


class Subnet(Described, frozen=True, kw_only=True):
    network_id: str
    ip_version: int
    cidr: str
    gateway_ip: str | None
    enable_dhcp: bool
    allocation_pools: list[tuple[str, str]]  # First and last address.
    dns_nameservers: list[str]
    host_routes: list[tuple[str, str]]  # Destination and next hop.
    subnetpool_id: str | None = None
    ipv6_address_mode: str | None = None
    ipv6_ra_mode: str | None = None

    @property
    def ipv6_mode(self) -> str | None:
        """If both modes are set, they are the same."""
        return self.ipv6_address_mode or self.ipv6_ra_mode

    @property
    def is_autoconfigured(self) -> bool:
        """Whether hosts derive their addresses from their MAC addresses."""
        return self.ipv6_mode in ("slaac", "dhcpv6-stateless")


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
    dns_name: str = ""
    extra_dhcp_opts: list[tuple[str, str, int]] = []  # Name, value and IP version.
    host_id: str = ""  # What an administrator has named, for a device that is not Skerry's.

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
    availability_zone_hints: list[str] = []


class FloatingIp(Described, frozen=True, kw_only=True):
    """A port of its own holds its address. It has a router while it serves or forwards to ports."""

    floating_network_id: str
    floating_ip_address: str
    port_id: str | None = None
    fixed_ip_address: str | None = None
    router_id: str | None = None


class PortForwarding(Described, frozen=True, kw_only=True):
    floatingip_id: str
    protocol: str
    external_port: int
    last_external_port: int
    internal_port_id: str
    internal_ip_address: str
    internal_port: int
    last_internal_port: int


class AddressGroup(Described, frozen=True, kw_only=True):
    addresses: list[str] = []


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
    remote_address_group_id: str | None = None


class RbacPolicy(Described, frozen=True, kw_only=True):
    """Lets another project use an object."""

    object_type: str
    object_id: str
    action: str
    target_tenant: str  # A project's id, or "*".


def _one_of(resource: str) -> Callable[[Owned], Charges]:
    return lambda row: quota.charge("network", row.project_id, {resource: 1})


NETWORKS = Table(
    "networks", Network, "network", indexes=["project_id"], charges=_one_of("networks"), cached=True
)
ADDRESS_SCOPES = Table("address_scopes", AddressScope, "address scope", indexes=["project_id"])
SUBNET_POOLS = Table(
    "subnet_pools",
    SubnetPool,
    "subnet pool",
    indexes=["project_id"],
    references={"address_scope_id": "address_scopes"},
    charges=_one_of("subnetpools"),
)
SUBNETS = Table(
    "subnets",
    Subnet,
    "subnet",
    indexes=["project_id", "subnetpool_id"],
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
PORT_FORWARDINGS = Table(
    "port_forwardings",
    PortForwarding,
    "port forwarding",
    references={"floatingip_id": "floating_ips", "internal_port_id": "ports"},
)
ADDRESS_GROUPS = Table("address_groups", AddressGroup, "address group", indexes=["project_id"])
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
RBAC_POLICIES = Table(
    "rbac_policies",
    RbacPolicy,
    "RBAC policy",
    indexes=["project_id", "target_tenant"],
    unique=[("object_id", "action", "target_tenant")],
    cached=True,
    # Those for every project are also made by `shared` and `router:external`, which take no quota.
    charges=lambda row: {} if row.target_tenant == "*" else _one_of("rbac_policies")(row),
)
