"""IP protocols by the names that Neutron knows."""

from skerry.core.errors import Invalid
from skerry.network.drivers.protocol import FirewallRule
from skerry.network.tables import SecurityRule

ICMP = (1, 58)
WITH_PORTS = (6, 17, 33, 132, 136)

_NUMBERS = {
    "icmp": 1,
    "igmp": 2,
    "ipip": 4,
    "tcp": 6,
    "egp": 8,
    "udp": 17,
    "dccp": 33,
    "rsvp": 46,
    "gre": 47,
    "esp": 50,
    "ah": 51,
    "ospf": 89,
    "vrrp": 112,
    "pgm": 113,
    "sctp": 132,
    "udplite": 136,
    "ipv6-encap": 41,
    "ipv6-route": 43,
    "ipv6-frag": 44,
    "ipv6-icmp": 58,
    "icmpv6": 58,
    "ipv6-nonxt": 59,
    "ipv6-opts": 60,
    **{str(number): number for number in range(256)},
}


def number(protocol: str | None, version: int) -> int | None:
    """Return None for a rule that is about every protocol."""
    if protocol in (None, "any", "0"):
        return None
    if (found := _NUMBERS.get(protocol)) is None:
        raise Invalid(f"'protocol' must be a name such as tcp, or 0 to 255, not '{protocol}'.")
    if version == 4 and found == 58:
        raise Invalid(f"The protocol {protocol} needs the ethertype IPv6.")
    return 58 if version == 6 and found == 1 else found


def firewall_rule(rule: SecurityRule) -> FirewallRule:
    """Describe a rule as the driver takes it."""
    version = int(rule.ethertype[-1])
    protocol = number(rule.protocol, version)
    low, high = rule.port_range_min, rule.port_range_max
    return FirewallRule(
        inward=rule.direction == "ingress",
        version=version,
        protocol=protocol,
        ports=(low, high) if protocol in WITH_PORTS and low and high else None,
        icmp=(low, high) if protocol in ICMP and low is not None else None,
        cidr=rule.remote_ip_prefix,
        group_id=rule.remote_group_id,
    )
