"""Reading addresses that users wrote, and handing out free ones."""

import ipaddress
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.network.tables import ADDRESSES, Address, Subnet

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


def take(tx: Transaction, port_id: str, subnets: Sequence[Subnet], text: str) -> None:
    """Give a port the address that was asked for."""
    ip = parse_ip(text, "ip_address")
    subnet = next((each for each in subnets if is_host(ip, ipaddress.ip_network(each.cidr))), None)
    if subnet is None:
        known = ", ".join(each.cidr for each in subnets) or "the network, which has no subnet"
        raise Invalid(f"{ip} is not a host address of {known}.")
    if ADDRESSES.first(tx, subnet_id=subnet.id, ip=str(ip)):
        raise Conflict(f"The address {ip} is already allocated in subnet {subnet.id}.")
    ADDRESSES.insert(tx, Address(port_id=port_id, subnet_id=subnet.id, ip=str(ip)))


def take_any(tx: Transaction, port_id: str, subnets: Sequence[Subnet]) -> None:
    """Give a port the lowest free address of the first subnet that has one."""
    for subnet in subnets:
        taken = {address.ip for address in ADDRESSES.all(tx, subnet_id=subnet.id)}
        for first, last in subnet.allocation_pools:
            start = ipaddress.ip_address(first)
            for offset in range(int(ipaddress.ip_address(last)) - int(start) + 1):
                if (ip := str(start + offset)) not in taken:
                    ADDRESSES.insert(tx, Address(port_id=port_id, subnet_id=subnet.id, ip=ip))
                    return
    raise Conflict(f"No more IP addresses are available on network {subnets[0].network_id}.")


def _family(version: int | None) -> str:
    return f"v{version}" if version else ""
