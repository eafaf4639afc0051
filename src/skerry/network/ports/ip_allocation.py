"""Allocating a port's fixed IP addresses from its network's subnets."""

import ipaddress
from collections.abc import Sequence

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.network.ip_addresses import is_host, parse_ip
from skerry.network.tables import ADDRESSES, Address, Subnet


def allocate_ip(tx: Transaction, port_id: str, subnets: Sequence[Subnet], text: str) -> None:
    """Give a port the address that was asked for."""
    ip = parse_ip(text, "ip_address")
    subnet = next((each for each in subnets if is_host(ip, ipaddress.ip_network(each.cidr))), None)
    if subnet is None:
        known = ", ".join(each.cidr for each in subnets) or "the network, which has no subnet"
        raise Invalid(f"{ip} is not a host address of {known}.")
    if ADDRESSES.first(tx, subnet_id=subnet.id, ip=str(ip)):
        raise Conflict(f"The address {ip} is already allocated in subnet {subnet.id}.")
    ADDRESSES.insert(tx, Address(port_id=port_id, subnet_id=subnet.id, ip=str(ip)))


def allocate_any_ip(tx: Transaction, port_id: str, subnets: Sequence[Subnet]) -> None:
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
