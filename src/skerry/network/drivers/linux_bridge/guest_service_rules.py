"""The nftables rules that keep DHCP, DNS and metadata between a guest and its own node.

A frame for one of the service addresses goes to the services' namespace on the same bridge,
whichever MAC address the guest sent it to. It never reaches a router, an uplink or a tunnel.
The rules are in the kernel, so they also hold while Skerry is stopped.

Security groups let through all that the services send, so they may send only from their own
addresses. A namespace inherits IP forwarding from the machine, and would else act as a router.
"""

from collections.abc import Iterable, Iterator

from skerry.host import namespaces
from skerry.network.drivers.protocol import METADATA_IP, RESOLVER_IP, SERVICES_MAC, eui64

LINK_LOCAL = eui64("fe80::/64", SERVICES_MAC)  # DHCPv6 answers from it.

_TABLE = "bridge services"
_ADDRESSES = f"{{ {RESOLVER_IP}, {METADATA_IP} }}"
# cloud-init and Ignition also try these. Another cloud on a provider network might answer them.
_IPV6_METADATA = "{ fe80::a9fe:a9fe, fd00:ec2::254 }"
_PACKETS_PER_SECOND = 1024  # From each port.


def install(fabric: str, *, port_prefix: str, services_prefix: str, cable_prefix: str) -> None:
    """Load the rules, and keep the addresses that `owner_commands` have stored.

    The prefixes begin the names of the links that lead to ports, to the services and to share
    servers. Those get no router advertisements, or they would take addresses that no port has.
    """
    port, services = f'"{port_prefix}*"', f'"{services_prefix}*"'
    limit = f"limit rate over {_PACKETS_PER_SECOND}/second burst {_PACKETS_PER_SECOND} packets"
    rules = f"""
    table {_TABLE} {{}}
    flush table {_TABLE}
    table {_TABLE} {{
        set owners {{ type ifname . ipv4_addr; }}
        set rates {{ type ifname; flags dynamic, timeout; timeout 1m; }}
        chain request {{
            iifname != {port} drop
            ip daddr {METADATA_IP} iifname . ip saddr != @owners drop
            update @rates {{ iifname {limit} }} drop
            ether daddr set {SERVICES_MAC}
        }}
        chain response {{
            ether type arp accept
            ip saddr {_ADDRESSES} accept
            ip6 saddr {LINK_LOCAL} udp sport 547 udp dport 546 accept
            ip6 saddr {LINK_LOCAL} icmpv6 type {{ nd-neighbor-solicit, nd-neighbor-advert }} accept
            drop
        }}
        chain prerouting {{
            type filter hook prerouting priority -290;
            iifname {services} goto response
            ether saddr {SERVICES_MAC} drop
            arp saddr ip {_ADDRESSES} drop
            ip saddr {_ADDRESSES} drop
            ip6 saddr {LINK_LOCAL} drop
            ip6 daddr {_IPV6_METADATA} drop
            ip daddr {_ADDRESSES} goto request
        }}
        chain forward {{
            type filter hook forward priority -210;
            oifname "{cable_prefix}*" icmpv6 type nd-router-advert drop
            oifname {services} iifname != {port} drop
            iifname {services} oifname != {port} drop
            oifname != {services} arp daddr ip {_ADDRESSES} drop
            oifname != {services} ip daddr {_ADDRESSES} drop
            ip saddr {METADATA_IP} oifname . ip daddr != @owners drop
        }}
    }}
    """
    namespaces.load_rules(fabric, [rules])


def owner_commands(owners: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Say which IPv4 addresses belong to each link.

    The metadata service hears an address only from its own link, and answers only to that link.
    So the address identifies the port, even where ports may forge addresses.
    """
    yield f"flush set {_TABLE} owners"
    if elements := ", ".join(f'"{link}" . {ip}' for link, ip in owners):
        yield f"add element {_TABLE} owners {{ {elements} }}"
