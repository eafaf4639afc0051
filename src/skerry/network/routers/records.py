"""Creating, changing and deleting routers, and their interfaces and gateways.

Each interface, and the gateway, is a port that is bound to its router.
"""

import ipaddress
from itertools import combinations
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, translate_error
from skerry.core.fields import Text, Unsupported, refuse_unsupported
from skerry.network import ownership, sync
from skerry.network.driver_values import GATEWAY, INTERFACE
from skerry.network.ip_addresses import is_host
from skerry.network.networks.records import get_external_network
from skerry.network.ownership import NameChanges
from skerry.network.ports import bindings
from skerry.network.ports.records import FixedIp, remove_port, require_may_choose_addresses
from skerry.network.service import NetworkService
from skerry.network.subnets.records import HostRoute, parse_routes
from skerry.network.tables import (
    ADDRESSES,
    FLOATING_IPS,
    NETWORKS,
    PORTS,
    ROUTERS,
    SUBNETS,
    Port,
    Router,
    Subnet,
)


class GatewayInfo(Struct):
    network_id: str | None = None
    enable_snat: bool | None = None
    external_fixed_ips: Annotated[list[FixedIp], Meta(max_length=2)] | None = None


class RouterChanges(NameChanges, kw_only=True):
    admin_state_up: bool | UnsetType = UNSET
    external_gateway_info: GatewayInfo | UnsetType | None = UNSET
    routes: Annotated[list[HostRoute], Meta(max_length=64)] | UnsetType | None = UNSET


class NewRouter(RouterChanges, kw_only=True, forbid_unknown_fields=False):
    project_id: Text | None = None
    tenant_id: Text | None = None
    distributed: Unsupported = None
    ha: Unsupported = None


class InterfaceChoice(Struct):
    subnet_id: str | None = None
    port_id: str | None = None


def create_router(ctx: Context[NetworkService], new: NewRouter) -> Router:
    refuse_unsupported(new)
    router = Router(project_id=ctx.caller.owner_for(new.project_id or new.tenant_id))
    return update_router(ctx, ownership.add(ctx.service, ctx.tx, ROUTERS, router), new)


def update_router(ctx: Context[NetworkService], router: Router, changes: RouterChanges) -> Router:
    fields = changes.naming
    if changes.admin_state_up is not UNSET:
        fields["admin_state_up"] = changes.admin_state_up
    if changes.external_gateway_info is not UNSET:
        info = changes.external_gateway_info or GatewayInfo()
        fields["enable_snat"] = _set_gateway(ctx, router, info)
    if changes.routes is not UNSET:
        fields["routes"] = parse_routes(changes.routes or [], "routes")
    router = ownership.change(ctx.tx, ROUTERS, router, **fields)
    _check_and_sync(ctx, router)
    return router


def delete_router(ctx: Context[NetworkService], router_id: str) -> None:
    router = ctx.owned(ROUTERS, router_id)
    if port := PORTS.first(ctx.tx, device_id=router.id, device_owner=INTERFACE, bound=True):
        raise Conflict(f"Router {router.id} is in use: it still has port {port.id}.")
    bindings.release(ctx.tx, router.id)
    ownership.drop(ctx.tx, ROUTERS, router)
    sync.after_commit(ctx)


def add_router_interface(
    ctx: Context[NetworkService], router: Router, choice: InterfaceChoice
) -> Port:
    tx, device = ctx.tx, bindings.Device(router.id, INTERFACE, router.project_id)
    if choice.port_id and not choice.subnet_id:
        port = ctx.owned(PORTS, choice.port_id)
        # A router sends from addresses that are not its own.
        require_may_choose_addresses(ctx.caller, NETWORKS.get(tx, port.network_id))
        if not subnets_of(tx, port) or FLOATING_IPS.first(tx, port_id=port.id):
            raise Invalid(f"Port {port.id} needs an address, and no floating IP, to join a router.")
        bindings.take_over_port(tx, device, port)
    elif choice.subnet_id and not choice.port_id:
        subnet = ownership.get_own(ctx, SUBNETS, choice.subnet_id)
        if subnet.gateway_ip is None:
            raise Invalid(f"Subnet {subnet.id} has no gateway address for the router to take.")
        if any(subnet in subnets_of(tx, each) for each in bindings.ports_of(tx, router.id)):
            raise Invalid(f"Router {router.id} already has a port on subnet {subnet.id}.")
        fixed = [FixedIp(subnet.id, subnet.gateway_ip)]
        port = bindings.make_port(ctx.service, tx, device, subnet.network_id, fixed)
    else:
        raise Invalid("Give exactly one of 'subnet_id' and 'port_id'.")
    _check_and_sync(ctx, router)
    return port


def find_interface(tx: Transaction, router: Router, choice: InterfaceChoice) -> Port:
    if not (choice.port_id or choice.subnet_id):
        raise Invalid("Give 'subnet_id' or 'port_id'.")
    for port in PORTS.all(tx, device_id=router.id, device_owner=INTERFACE, bound=True):
        subnet_ids = [subnet.id for subnet in subnets_of(tx, port)]
        if choice.port_id in (None, port.id) and choice.subnet_id in (None, *subnet_ids):
            return port
    raise NotFound(f"Router {router.id} has no interface {choice.port_id or choice.subnet_id}.")


def remove_router_interface(ctx: Context[NetworkService], router: Router, port: Port) -> None:
    cidrs = [ipaddress.ip_network(subnet.cidr) for subnet in subnets_of(ctx.tx, port)]
    for floating in FLOATING_IPS.all(ctx.tx, router_id=router.id):
        if any(ipaddress.ip_address(floating.fixed_ip_address or "") in cidr for cidr in cidrs):
            raise Conflict(f"The floating IP {floating.floating_ip_address} needs this interface.")
    remove_port(ctx.tx, port)
    with translate_error(Invalid, Conflict):
        _check_and_sync(ctx, router)


def gateway_of(tx: Transaction, router_id: str) -> Port | None:
    return PORTS.first(tx, device_id=router_id, device_owner=GATEWAY, bound=True)


def subnets_of(tx: Transaction, port: Port) -> list[Subnet]:
    return [SUBNETS.get(tx, address.subnet_id) for address in ADDRESSES.all(tx, port_id=port.id)]


def _set_gateway(ctx: Context[NetworkService], router: Router, info: GatewayInfo) -> bool:
    """Set or remove a router's gateway, and return whether it then uses SNAT."""
    tx, old = ctx.tx, gateway_of(ctx.tx, router.id)
    moves = not old or old.network_id != info.network_id
    snat = (moves or router.enable_snat) if info.enable_snat is None else info.enable_snat
    if not snat and (moves or router.enable_snat):
        ctx.caller.require_admin("turn source NAT off")
    held = ADDRESSES.all(tx, port_id=old.id) if old else []
    if not moves and all(
        any(f.ip_address in (None, a.ip) and f.subnet_id in (None, a.subnet_id) for a in held)
        for f in info.external_fixed_ips or ()
    ):
        return snat
    if moves and FLOATING_IPS.first(tx, router_id=router.id):
        raise Conflict(f"Floating IPs need the present gateway of router {router.id}.")
    if old:
        remove_port(tx, old)
    if info.network_id:
        network = get_external_network(ctx, info.network_id)
        if any(fixed.ip_address for fixed in info.external_fixed_ips or ()):
            require_may_choose_addresses(ctx.caller, network)
        device = bindings.Device(router.id, GATEWAY, router.project_id)
        bindings.make_port(ctx.service, tx, device, network.id, info.external_fixed_ips or None)
    return snat


def _check_and_sync(ctx: Context[NetworkService], router: Router) -> None:
    """Check a router after any change, and have the change put in force."""
    tx, cidrs = ctx.tx, []
    for port in bindings.ports_of(tx, router.id):
        cidrs += list({ipaddress.ip_network(subnet.cidr) for subnet in subnets_of(tx, port)})
    for first, second in combinations(cidrs, 2):
        if first.overlaps(second):
            raise Invalid(f"{second} overlaps with {first}, which the router is also on.")
    own = {a.ip for plug in bindings.plugs(tx, router.id) for a in plug.addresses}
    for destination, hop in router.routes:
        if hop in own or not any(is_host(ipaddress.ip_address(hop), cidr) for cidr in cidrs):
            raise Invalid(f"The route to {destination} needs {hop} to be the router's neighbour.")
        if ipaddress.ip_network(destination) in cidrs:
            raise Invalid(f"The router is on {destination}, and needs no route to it.")
    sync.after_commit(ctx)
