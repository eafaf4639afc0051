"""Allocating a port's fixed IP addresses from its network's subnets."""

import ipaddress
from collections.abc import Sequence

from msgspec import Struct

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.network import ownership
from skerry.network.driver_values import INTERFACE
from skerry.network.drivers.protocol import eui64
from skerry.network.ip_addresses import is_host, parse_ip
from skerry.network.tables import (
    ADDRESSES,
    FLOATING_IPS,
    PORT_FORWARDINGS,
    SUBNETS,
    Address,
    FloatingIp,
    Port,
    PortForwarding,
    Subnet,
)


class FixedIp(Struct):
    subnet_id: str | None = None
    ip_address: str | None = None


def set_addresses(tx: Transaction, port: Port, fixed_ips: Sequence[FixedIp] | None) -> None:
    """An entry that names only a subnet keeps an address that the port has there."""
    before = ADDRESSES.all(tx, port_id=port.id)
    ADDRESSES.delete_all(tx, port_id=port.id)
    subnets = SUBNETS.all(tx, network_id=port.network_id)
    if fixed_ips is None:
        pooled = [subnet for subnet in subnets if not subnet.is_autoconfigured]
        for version in sorted({subnet.ip_version for subnet in pooled}):
            allocate_any_ip(tx, port.id, [s for s in pooled if s.ip_version == version])
        fixed_ips = [FixedIp(subnet.id) for subnet in subnets if subnet.is_autoconfigured]
    named = {fixed.ip_address for fixed in fixed_ips}
    spare = {address.subnet_id: address.ip for address in before if address.ip not in named}
    for fixed in sorted(fixed_ips, key=lambda each: not each.ip_address):
        choices = [subnet for subnet in subnets if fixed.subnet_id in (None, subnet.id)]
        if fixed.subnet_id and not choices:
            raise Invalid(f"Subnet {fixed.subnet_id} is not part of network {port.network_id}.")
        if ip := _wanted_ip(port, choices, fixed) or spare.pop(fixed.subnet_id or "", None):
            allocate_ip(tx, port.id, choices, ip)
        elif fixed.subnet_id:
            allocate_any_ip(tx, port.id, choices)
        else:
            raise Invalid("Each of 'fixed_ips' needs a 'subnet_id' or an 'ip_address'.")
    for floating in FLOATING_IPS.all(tx, port_id=port.id) if before else ():
        if not ADDRESSES.first(tx, port_id=port.id, ip=floating.fixed_ip_address):
            dissociate(tx, floating)
    for forwarding in PORT_FORWARDINGS.all(tx, internal_port_id=port.id) if before else ():
        if not ADDRESSES.first(tx, port_id=port.id, ip=forwarding.internal_ip_address):
            stop_forwarding(tx, forwarding)


def names_present_addresses(tx: Transaction, port: Port, fixed_ips: Sequence[FixedIp]) -> bool:
    held = ADDRESSES.all(tx, port_id=port.id)
    return len(held) == len(fixed_ips) and all(
        fixed in (FixedIp(each.subnet_id), FixedIp(None, each.ip), FixedIp(each.subnet_id, each.ip))
        for fixed, each in zip(fixed_ips, held, strict=True)
    )


def present_addresses(tx: Transaction, port: Port) -> list[FixedIp]:
    """Ask for what a port has, but not by an address that follows from its MAC address."""
    return [
        FixedIp(
            each.subnet_id, None if SUBNETS.get(tx, each.subnet_id).is_autoconfigured else each.ip
        )
        for each in ADDRESSES.all(tx, port_id=port.id)
    ]


def allocate_ip(tx: Transaction, port_id: str, subnets: Sequence[Subnet], text: str) -> None:
    """Give a port the address that was asked for."""
    ip = parse_ip(text, "ip_address")
    subnet = next((each for each in subnets if is_host(ip, ipaddress.ip_network(each.cidr))), None)
    if subnet is None:
        known = ", ".join(each.cidr for each in subnets) or "the network, which has no subnet"
        raise Invalid(f"{ip} is not a host address of {known}.").named("InvalidIpForNetwork")
    if ADDRESSES.first(tx, subnet_id=subnet.id, ip=str(ip)):
        text = f"The address {ip} is already allocated in subnet {subnet.id}."
        raise Conflict(text).named("IpAddressAlreadyAllocated")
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
    text = f"No more IP addresses are available on network {subnets[0].network_id}."
    raise Conflict(text).named("IpAddressGenerationFailure")


def dissociate(tx: Transaction, floating: FloatingIp) -> FloatingIp:
    return ownership.change(
        tx, FLOATING_IPS, floating, port_id=None, fixed_ip_address=None, router_id=None
    )


def stop_forwarding(tx: Transaction, forwarding: PortForwarding) -> None:
    ownership.drop(tx, PORT_FORWARDINGS, forwarding)
    floating = FLOATING_IPS.get(tx, forwarding.floatingip_id)
    if PORT_FORWARDINGS.first(tx, floatingip_id=floating.id):
        ownership.revise(tx, FLOATING_IPS, floating)
    else:
        dissociate(tx, floating)


def _wanted_ip(port: Port, subnets: Sequence[Subnet], fixed: FixedIp) -> str | None:
    """Return the address that was asked for, which under SLAAC only a router may choose."""
    asked = parse_ip(fixed.ip_address, "ip_address") if fixed.ip_address else None
    for subnet in (each for each in subnets if each.is_autoconfigured):
        own = eui64(subnet.cidr, port.mac_address)
        if asked is None and fixed.subnet_id:
            return own
        is_within = asked is not None and asked in ipaddress.ip_network(subnet.cidr)
        if is_within and str(asked) != own and port.device_owner != INTERFACE:
            raise Invalid(f"Subnet {subnet.id} uses SLAAC, so this port's address in it is {own}.")
    return fixed.ip_address
