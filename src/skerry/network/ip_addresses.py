"""Parsing the IP addresses and networks that users write."""

import ipaddress
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Any

from skerry.core.errors import Invalid

Ip = IPv4Address | IPv6Address
Cidr = IPv4Network | IPv6Network


def parse_ip(text: str, field: str, version: int | None = None) -> Ip:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        address = None
    # A scope, as in "fe80::1%eth0", may hold any text.
    if address is None or "%" in text or version not in (None, address.version):
        raise Invalid(f"'{text}' in '{field}' is not an IP{_family(version)} address.")
    return address


def parse_cidr(text: str, field: str, version: int | None = None) -> Cidr:
    try:
        network = ipaddress.ip_network(text.strip(), strict=False)
    except ValueError:
        network = None
    if network is None or "%" in text or "/" not in text or version not in (None, network.version):
        raise Invalid(f"'{text}' in '{field}' is not an IP{_family(version)} network in CIDR form.")
    return network


def parse_range(text: str, field: str) -> Cidr:
    """Read a network, or one address as a network of its own."""
    return parse_cidr(text, field) if "/" in text else ipaddress.ip_network(parse_ip(text, field))


def is_host(address: Ip, cidr: Cidr) -> bool:
    is_broadcast = cidr.version == 4 and address == cidr.broadcast_address
    return address in cidr and address != cidr.network_address and not is_broadcast


def merged(cidrs: Iterable[str]) -> list[str]:
    """Return the fewest networks that hold the same addresses, which are of one IP version."""
    networks: list[Any] = [ipaddress.ip_network(each) for each in cidrs]
    return [str(each) for each in ipaddress.collapse_addresses(networks)]


def without(cidrs: Iterable[str], removed: Iterable[str]) -> list[str]:
    """Return what is left of some networks when others of their IP version are taken away."""
    left: list[Any] = [ipaddress.ip_network(each) for each in cidrs]
    for gone in map(ipaddress.ip_network, removed):
        around = [each for each in left if each.supernet_of(gone)]
        left = [each for each in left if not each.overlaps(gone)]
        left += [part for each in around for part in each.address_exclude(gone)]
    return merged(map(str, left))


def _family(version: int | None) -> str:
    return f"v{version}" if version else ""
