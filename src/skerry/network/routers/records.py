"""Creating, changing and deleting routers, and checking their subnets and routes."""

import ipaddress
from itertools import combinations
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Text, Unsupported, refuse_unsupported
from skerry.network import availability_zones, ownership, sync
from skerry.network.availability_zones import Hints
from skerry.network.driver_values import INTERFACE
from skerry.network.ip_addresses import is_host
from skerry.network.ownership import NameChanges, Tags
from skerry.network.ports import bindings
from skerry.network.routers.gateway import GatewayInfo, set_gateway
from skerry.network.service import NetworkService
from skerry.network.subnets.records import HostRoute, parse_routes
from skerry.network.tables import (
    ADDRESSES,
    PORTS,
    ROUTERS,
    SUBNETS,
    Port,
    Router,
    Subnet,
)

_MAX_ROUTES = 64
_Routes = Annotated[list[HostRoute], Meta(max_length=_MAX_ROUTES)]


class RouteList(Struct, forbid_unknown_fields=True):
    routes: _Routes


class RouterChanges(NameChanges, kw_only=True):
    admin_state_up: bool | UnsetType = UNSET
    external_gateway_info: GatewayInfo | UnsetType | None = UNSET
    routes: _Routes | UnsetType | None = UNSET


class NewRouter(RouterChanges, kw_only=True, forbid_unknown_fields=False):
    project_id: Text | None = None
    tenant_id: Text | None = None
    tags: Tags = []
    availability_zone_hints: Hints = []
    flavor_id: Unsupported = None
    distributed: Unsupported = None
    ha: Unsupported = None


def create_router(ctx: Context[NetworkService], new: NewRouter) -> Router:
    refuse_unsupported(new)
    router = Router(
        project_id=ctx.caller.owner_for(new.project_id or new.tenant_id),
        tags=new.tags,
        availability_zone_hints=availability_zones.checked(new.availability_zone_hints),
    )
    return update_router(ctx, ownership.add(ctx.service, ctx.tx, ROUTERS, router), new)


def update_router(ctx: Context[NetworkService], router: Router, changes: RouterChanges) -> Router:
    fields = changes.naming
    if changes.admin_state_up is not UNSET:
        fields["admin_state_up"] = changes.admin_state_up
    if changes.external_gateway_info is not UNSET:
        info = changes.external_gateway_info or GatewayInfo()
        fields["enable_snat"] = set_gateway(ctx, router, info)
    if changes.routes is not UNSET:
        fields["routes"] = parse_routes(changes.routes or [], "routes")
    router = ownership.change(ctx.tx, ROUTERS, router, **fields)
    check_and_sync(ctx, router)
    return router


def change_routes(
    ctx: Context[NetworkService], router_id: str, asked: RouteList, *, add: bool
) -> Router:
    """Add or remove some routes. One that is already so is no error."""
    router, named = ctx.owned(ROUTERS, router_id), parse_routes(asked.routes, "routes")
    kept = [route for route in router.routes if route not in named]
    wanted = [HostRoute(*route) for route in dict.fromkeys([*kept, *(named if add else ())])]
    if len(wanted) > _MAX_ROUTES:
        raise Invalid(f"A router may have at most {_MAX_ROUTES} routes.")
    return update_router(ctx, router, RouterChanges(routes=wanted))


def delete_router(ctx: Context[NetworkService], router_id: str) -> None:
    router = ctx.owned(ROUTERS, router_id)
    if port := PORTS.first(ctx.tx, device_id=router.id, device_owner=INTERFACE, bound=True):
        text = f"Router {router.id} is in use: it still has port {port.id}."
        raise Conflict(text).named("RouterInUse")
    bindings.release(ctx.tx, router.id)
    ownership.drop(ctx.tx, ROUTERS, router)
    sync.after_commit(ctx)


def subnets_of(tx: Transaction, port: Port) -> list[Subnet]:
    return [SUBNETS.get(tx, address.subnet_id) for address in ADDRESSES.all(tx, port_id=port.id)]


def check_and_sync(ctx: Context[NetworkService], router: Router) -> None:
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
