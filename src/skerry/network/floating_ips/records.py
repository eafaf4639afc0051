"""Creating, associating and deleting floating IPs."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.fields import Text, Unsupported, refuse_unsupported
from skerry.network import ownership, sync
from skerry.network.driver_values import FLOATING, INTERFACE, OWN_DEVICES
from skerry.network.networks.records import get_external_network
from skerry.network.ownership import NewDescribed, Tags
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import allocate_any_ip, allocate_ip, dissociate
from skerry.network.ports.records import require_may_choose_addresses
from skerry.network.routers.gateway import gateway_of
from skerry.network.service import NetworkService
from skerry.network.tables import (
    ADDRESSES,
    FLOATING_IPS,
    PORT_FORWARDINGS,
    PORTS,
    SUBNETS,
    Address,
    FloatingIp,
)


class NewFloatingIp(NewDescribed, kw_only=True):
    floating_network_id: str
    subnet_id: str | None = None
    floating_ip_address: str | None = None
    port_id: str | None = None
    fixed_ip_address: str | None = None
    tags: Tags = []
    dns_name: Unsupported = None
    dns_domain: Unsupported = None
    qos_policy_id: Unsupported = None


class FloatingIpChanges(Struct, forbid_unknown_fields=True):
    description: Text | UnsetType = UNSET
    port_id: str | UnsetType | None = UNSET
    fixed_ip_address: str | None = None


def create_floating_ip(ctx: Context[NetworkService], new: NewFloatingIp) -> FloatingIp:
    refuse_unsupported(new)
    tx, network = ctx.tx, get_external_network(ctx, new.floating_network_id)
    usable = SUBNETS.all(tx, network_id=network.id, ip_version=4)
    usable = [subnet for subnet in usable if new.subnet_id in (None, subnet.id)]
    if not usable:
        raise Invalid(f"Network {network.id} has no such IPv4 subnet to take an address from.")
    if new.floating_ip_address and "manager" not in ctx.caller.roles:
        require_may_choose_addresses(ctx.caller, network)
    floating = FloatingIp(
        project_id=new.owner(ctx.caller),
        description=new.description,
        tags=new.tags,
        floating_network_id=network.id,
        floating_ip_address="",
    )
    floating = ownership.add(ctx.service, tx, FLOATING_IPS, floating)
    device = bindings.Device(floating.id, FLOATING, floating.project_id)
    port = bindings.make_port(ctx.service, tx, device, network.id, [])
    if new.floating_ip_address:
        allocate_ip(tx, port.id, usable, new.floating_ip_address)
    else:
        allocate_any_ip(tx, port.id, usable)
    (address,) = ADDRESSES.all(tx, port_id=port.id)
    floating = FLOATING_IPS.update(tx, floating, floating_ip_address=address.ip)
    return associate(ctx, floating, new.port_id, new.fixed_ip_address) if new.port_id else floating


def update_floating_ip(
    ctx: Context[NetworkService], floating_id: str, changes: FloatingIpChanges
) -> FloatingIp:
    floating = ctx.owned(FLOATING_IPS, floating_id)
    if changes.description is not UNSET:
        floating = ownership.change(ctx.tx, FLOATING_IPS, floating, description=changes.description)
    if changes.port_id is UNSET:
        return floating
    if changes.port_id:
        return associate(ctx, floating, changes.port_id, changes.fixed_ip_address)
    sync.after_commit(ctx)
    return dissociate(ctx.tx, floating) if floating.port_id else floating


def associate(
    ctx: Context[NetworkService], floating: FloatingIp, port_id: str, fixed_ip: str | None
) -> FloatingIp:
    tx, address = ctx.tx, servable_address(ctx, floating, port_id, fixed_ip)
    if PORT_FORWARDINGS.first(tx, floatingip_id=floating.id):
        raise Conflict(f"Floating IP {floating.id} forwards ports, so it cannot serve a whole one.")
    others = FLOATING_IPS.c.id != floating.id
    if FLOATING_IPS.first(tx, others, port_id=address.port_id, fixed_ip_address=address.ip):
        text = f"{address.ip} of port {address.port_id} already has a floating IP."
        raise Conflict(text).named("FloatingIPPortAlreadyAssociated")
    router_id = router_between(tx, address, floating.floating_network_id)
    sync.after_commit(ctx)
    target = {"port_id": address.port_id, "fixed_ip_address": address.ip, "router_id": router_id}
    return ownership.change(tx, FLOATING_IPS, floating, **target)


def servable_address(
    ctx: Context[NetworkService], floating: FloatingIp, port_id: str, fixed_ip: str | None
) -> Address:
    tx, port = ctx.tx, ctx.owned(PORTS, port_id)
    if port.project_id != floating.project_id or (port.bound and port.device_owner in OWN_DEVICES):
        raise Invalid(f"Port {port.id} is another project's or a router's, and cannot be served.")
    held = ADDRESSES.all(tx, port_id=port.id)
    address = next((a for a in held if ":" not in a.ip and fixed_ip in (None, a.ip)), None)
    if address is None:
        raise Invalid(f"Port {port.id} does not have {fixed_ip or 'an IPv4 address'}.")
    return address


def delete_floating_ip(ctx: Context[NetworkService], floating_id: str) -> None:
    floating = ctx.owned(FLOATING_IPS, floating_id)
    PORT_FORWARDINGS.delete_all(ctx.tx, floatingip_id=floating.id)
    bindings.release(ctx.tx, floating.id)
    ownership.drop(ctx.tx, FLOATING_IPS, floating)
    sync.after_commit(ctx)


def router_between(tx: Transaction, address: Address, external_id: str) -> str:
    on_subnet = ADDRESSES.select(subnet_id=address.subnet_id).with_only_columns(ADDRESSES.c.port_id)
    for port in PORTS.all(tx, PORTS.c.id.in_(on_subnet), device_owner=INTERFACE, bound=True):
        gateway = gateway_of(tx, port.device_id)
        if gateway and gateway.network_id == external_id:
            return port.device_id
    text = f"No router joins subnet {address.subnet_id} to network {external_id}."
    raise NotFound(text).named("ExternalGatewayForFloatingIPNotFound")
