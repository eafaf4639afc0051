import secrets
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, Invalid
from skerry.core.fields import Text
from skerry.network import addresses, ownership
from skerry.network.ownership import NewDescribed, Renaming
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS, SUBNETS, Network, Port

# The first octet is even, because an odd one is multicast.
Mac = Annotated[str, Meta(pattern=r"(?i)^(?!00(:00){5})[0-9a-f][02468ace](:[0-9a-f]{2}){5}\Z")]


class FixedIp(Struct):
    subnet_id: str | None = None
    ip_address: str | None = None


class NewPort(NewDescribed, kw_only=True):
    network_id: str
    fixed_ips: Annotated[list[FixedIp], Meta(max_length=16)] | None = None
    mac_address: Mac | None = None
    device_id: Text = ""
    device_owner: Text = ""
    admin_state_up: bool = True


class PortChanges(Renaming, kw_only=True):
    device_id: Text | UnsetType = UNSET
    device_owner: Text | UnsetType = UNSET


def create(ctx: Context[NetworkService], new: NewPort) -> Port:
    ctx.service.backend.usable()
    network = ownership.get(ctx.tx, ctx.caller, NETWORKS, new.network_id)
    if not new.admin_state_up:
        raise Invalid("A port cannot be disabled: 'admin_state_up' must be true.")
    if new.mac_address or any(fixed.ip_address for fixed in new.fixed_ips or ()):
        require_may_choose_addresses(ctx.caller, network)
    port = Port(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        network_id=network.id,
        mac_address=new.mac_address.lower() if new.mac_address else new_mac(ctx.tx),
        device_id=new.device_id,
        device_owner=new.device_owner,
    )
    return add(ctx.service, ctx.tx, port, new.fixed_ips)


def add(
    service: NetworkService, tx: Transaction, port: Port, fixed_ips: list[FixedIp] | None
) -> Port:
    """Store a port. Unless told otherwise it gets one address of each IP version."""
    if PORTS.first(tx, mac_address=port.mac_address, network_id=port.network_id):
        raise Conflict(f"The MAC address {port.mac_address} is already in use on this network.")
    port = ownership.add(service, tx, PORTS, port)
    subnets = SUBNETS.all(tx, network_id=port.network_id)
    if fixed_ips is None:
        for version in sorted({subnet.ip_version for subnet in subnets}):
            addresses.take_any(tx, port.id, [s for s in subnets if s.ip_version == version])
    for fixed in fixed_ips or ():
        choices = [subnet for subnet in subnets if fixed.subnet_id in (None, subnet.id)]
        if fixed.subnet_id and not choices:
            raise Invalid(f"Subnet {fixed.subnet_id} is not part of network {port.network_id}.")
        if fixed.ip_address:
            addresses.take(tx, port.id, choices, fixed.ip_address)
        elif fixed.subnet_id:
            addresses.take_any(tx, port.id, choices)
        else:
            raise Invalid("Each of 'fixed_ips' needs a 'subnet_id' or an 'ip_address'.")
    return port


def update(ctx: Context[NetworkService], port_id: str, changes: PortChanges) -> Port:
    port = ownership.get_own(ctx, PORTS, port_id)
    if changes.device_id is not UNSET or changes.device_owner is not UNSET:
        require_unbound(port)
    return ownership.change(ctx.tx, PORTS, port, changes)


def delete(ctx: Context[NetworkService], port_id: str) -> None:
    port = ownership.get_own(ctx, PORTS, port_id)
    require_unbound(port)  # Or its address could be handed out while it still answers.
    drop(ctx.tx, port)


def drop(tx: Transaction, port: Port) -> None:
    ADDRESSES.delete_all(tx, port_id=port.id)
    ownership.drop(tx, PORTS, port)


def require_may_choose_addresses(caller: Caller, network: Network) -> None:
    """Share access rules trust addresses, so those who share a network take what they get."""
    if not caller.may_access(network):
        raise Forbidden(f"Only the owner of network {network.id} may choose addresses on it.")


def require_unbound(port: Port) -> None:
    if port.bound:
        raise Conflict(f"Port {port.id} is in use by {port.device_id} ({port.device_owner}).")


def new_mac(tx: Transaction) -> str:
    while PORTS.first(tx, mac_address=(mac := "fa:16:3e:" + secrets.token_bytes(3).hex(":"))):
        pass
    return mac
