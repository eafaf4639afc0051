from ipaddress import IPv4Network
from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Label, Limit, Section

InterfaceName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}\Z")]


class NetworkQuota(Section, frozen=True):
    networks: Limit = 100
    subnets: Limit = 100
    ports: Limit = 500
    routers: Limit = 10
    floatingips: Limit = 50
    security_groups: Limit = 100
    security_group_rules: Limit = 1000


class NetworkSettings(Section, frozen=True):
    public_cidr: str = "172.24.4.0/24"  # Read at the first start only.
    providers: dict[Label, InterfaceName] = {}  # A bridge or an interface of this machine.
    quota: NetworkQuota = NetworkQuota()

    def __post_init__(self) -> None:
        try:
            roomy = IPv4Network(self.public_cidr).prefixlen <= 29
        except ValueError:
            roomy = False
        if not roomy:
            raise ValueError("public_cidr must be an IPv4 network of /29 or larger")
        if len(set(self.providers.values())) < len(self.providers):
            raise ValueError("providers must each name a different bridge or interface")
