"""The settings of the network service."""

from ipaddress import IPv4Network, ip_address
from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Label, Limit, Section

InterfaceName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}\Z")]

MAX_UPSTREAMS = 3  # As in resolv.conf.


class NetworkQuota(Section, frozen=True):
    networks: Limit = 100
    """Networks."""
    subnets: Limit = 100
    """Subnets."""
    ports: Limit = 500
    """Ports, with those of routers, floating IPs and share servers."""
    routers: Limit = 10
    """Routers."""
    floatingips: Limit = 50
    """Floating IPs."""
    security_groups: Limit = 100
    """Security groups."""
    security_group_rules: Limit = 1000
    """Rules of all security groups."""
    subnetpools: Limit = -1
    """Subnet pools."""
    rbac_policies: Limit = 10
    """RBAC policies that name a project."""


class NetworkSettings(Section, frozen=True):
    public_cidr: str = "172.24.4.0/24"
    """The subnet of `public`, /29 or larger, whose first address is its gateway. It is read at the
    first start only."""
    auto_allocated_cidr: str = "10.0.0.0/24"
    """The subnet, /29 or larger, of the network that a server's `auto` makes for a project which
    has none."""
    providers: dict[Label, InterfaceName] = {}
    """Physical network names, each with a bridge or an interface of this machine."""
    dns_upstreams: Annotated[list[str], Meta(max_length=MAX_UPSTREAMS)] | None = None
    """Up to three IP addresses of resolvers, which get the other queries of networks that have a
    gateway. By default, those in this machine's `/etc/resolv.conf`. With `[]`, nothing is
    forwarded."""
    quota: NetworkQuota = NetworkQuota()
    """Default limits for each project. -1 is unlimited."""

    def __post_init__(self) -> None:
        for name in ("public_cidr", "auto_allocated_cidr"):
            try:
                roomy = IPv4Network(getattr(self, name)).prefixlen <= 29
            except ValueError:
                roomy = False
            if not roomy:
                raise ValueError(f"{name} must be an IPv4 network of /29 or larger")
        if len(set(self.providers.values())) < len(self.providers):
            raise ValueError("providers must each name a different bridge or interface")
        for upstream in self.dns_upstreams or ():
            try:
                ip_address(upstream)
            except ValueError:
                raise ValueError(f"dns_upstreams takes IP addresses, not '{upstream}'") from None
