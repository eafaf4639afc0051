from ipaddress import IPv4Network

from skerry.core.fields import Limit, Section


class NetworkQuota(Section, frozen=True):
    networks: Limit = 100
    subnets: Limit = 100
    ports: Limit = 500


class NetworkSettings(Section, frozen=True):
    public_cidr: str = "172.24.4.0/24"  # Read at the first start only.
    quota: NetworkQuota = NetworkQuota()

    def __post_init__(self) -> None:
        try:
            roomy = IPv4Network(self.public_cidr).prefixlen <= 29
        except ValueError:
            roomy = False
        if not roomy:
            raise ValueError("public_cidr must be an IPv4 network of /29 or larger")
