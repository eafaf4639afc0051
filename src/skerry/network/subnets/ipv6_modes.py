"""How the hosts of an IPv6 subnet get their addresses: by SLAAC or by DHCPv6."""

from ipaddress import ip_network
from typing import Literal

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.network import ownership, sync
from skerry.network.drivers.protocol import eui64
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, PORTS, Address, Port, Subnet

Mode = Literal["slaac", "dhcpv6-stateless", "dhcpv6-stateful"]


def check(subnet: Subnet) -> None:
    if subnet.ipv6_mode is None:
        return
    fields, length = "'ipv6_address_mode' and 'ipv6_ra_mode'", ip_network(subnet.cidr).prefixlen
    if subnet.ip_version != 6 or not subnet.enable_dhcp:
        raise Invalid(f"{fields} are only for an IPv6 subnet with 'enable_dhcp'.")
    if subnet.ipv6_ra_mode not in (None, subnet.ipv6_mode):
        raise Invalid(f"{fields} must be the same if both are set.")
    if subnet.is_autoconfigured and length != 64:
        raise Invalid(f"The mode {subnet.ipv6_mode} needs a /64, not {subnet.cidr}.")
    if length < 64:
        raise Invalid(f"DHCPv6 needs a prefix of 64 bits or more, not {subnet.cidr}.")


def address_ports(ctx: Context[NetworkService], subnet: Subnet) -> None:
    """Record the addresses that a network's hosts will take in its new subnet."""
    for port in filter(_follows_subnets, PORTS.all(ctx.tx, network_id=subnet.network_id)):
        ip = eui64(subnet.cidr, port.mac_address)
        ADDRESSES.insert(ctx.tx, Address(port_id=port.id, subnet_id=subnet.id, ip=ip))
        ownership.change(ctx.tx, PORTS, port)
        sync.after_commit(ctx)


def release_ports(ctx: Context[NetworkService], subnet: Subnet) -> None:
    for address in ADDRESSES.all(ctx.tx, subnet_id=subnet.id):
        if _follows_subnets(port := PORTS.get(ctx.tx, address.port_id)):
            ADDRESSES.delete(ctx.tx, address)
            ownership.change(ctx.tx, PORTS, port)
            sync.after_commit(ctx)


def _follows_subnets(port: Port) -> bool:
    """Routers and share servers keep the addresses that they were given."""
    return port.is_guest or not port.bound
