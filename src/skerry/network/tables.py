from skerry.core import quota
from skerry.core.table import Owned, Record, Table


class Described(Owned, frozen=True, kw_only=True):
    name: str = ""
    description: str = ""


class Network(Described, frozen=True, kw_only=True):
    shared: bool = False
    external: bool = False
    mtu: int = 1500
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
    bound: bool = False  # Skerry itself uses it, for the device, so users cannot change it.
    transient: bool = False  # It was made for the device, and goes with it.
    position: int = 0  # Among the device's ports.


class Address(Record, frozen=True, kw_only=True):
    port_id: str
    subnet_id: str
    ip: str


class Router(Described, frozen=True, kw_only=True):
    admin_state_up: bool = True


class SecurityGroup(Described, frozen=True, kw_only=True):
    is_default: bool = False


ROUTERS = Table("routers", Router, "router", indexes=["project_id"])
SECURITY_GROUPS = Table("security_groups", SecurityGroup, "security group", indexes=["project_id"])
NETWORKS = Table(
    "networks",
    Network,
    "network",
    indexes=["project_id"],
    charges=lambda row: quota.charge("network", row.project_id, {"networks": 1}),
)
SUBNETS = Table(
    "subnets",
    Subnet,
    "subnet",
    indexes=["project_id"],
    references={"network_id": "networks"},
    charges=lambda row: quota.charge("network", row.project_id, {"subnets": 1}),
)
PORTS = Table(
    "ports",
    Port,
    "port",
    indexes=["project_id", "device_id", "device_owner"],
    unique=["mac_address network_id"],
    references={"network_id": "networks"},
    charges=lambda row: quota.charge("network", row.project_id, {"ports": 1}),
)
ADDRESSES = Table(
    "addresses",
    Address,
    "address",
    unique=["ip subnet_id"],
    references={"port_id": "ports", "subnet_id": "subnets"},
)
