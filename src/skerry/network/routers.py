"""Routers. An interface is a port that is bound to its router."""

import ipaddress

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.network import bindings, ownership, ports
from skerry.network.ownership import NewDescribed
from skerry.network.ports import FixedIp
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, PORTS, ROUTERS, SUBNETS, Port, Router, Subnet

INTERFACE = "network:router_interface"


class NewRouter(NewDescribed, kw_only=True):
    admin_state_up: bool = True


class InterfaceChoice(Struct):
    subnet_id: str | None = None
    port_id: str | None = None


def create(ctx: Context[NetworkService], new: NewRouter) -> Router:
    router = Router(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        admin_state_up=new.admin_state_up,
    )
    return ownership.add(ctx.service, ctx.tx, ROUTERS, router)


def delete(ctx: Context[NetworkService], router_id: str) -> None:
    router = ctx.owned(ROUTERS, router_id)
    if port := PORTS.first(ctx.tx, device_id=router.id, bound=True):
        raise Conflict(f"Router {router.id} is in use: it still has port {port.id}.")
    ownership.drop(ctx.tx, ROUTERS, router)


def add_interface(ctx: Context[NetworkService], router: Router, choice: InterfaceChoice) -> Port:
    tx, device = ctx.tx, bindings.Device(router.id, INTERFACE, router.project_id)
    if choice.port_id and not choice.subnet_id:
        port = ctx.owned(PORTS, choice.port_id)
        bindings.take_port(tx, device, port)
    elif choice.subnet_id and not choice.port_id:
        subnet = ownership.get_own(ctx, SUBNETS, choice.subnet_id)
        if subnet.gateway_ip is None:
            raise Invalid(f"Subnet {subnet.id} has no gateway address for the router to take.")
        fixed = [FixedIp(subnet.id, subnet.gateway_ip)]
        port = bindings.make_port(ctx.service, tx, device, subnet.network_id, fixed)
    else:
        raise Invalid("Give exactly one of 'subnet_id' and 'port_id'.")
    for other in bindings.of(tx, router.id):
        if other.id != port.id:
            _require_apart(subnets_of(tx, port), subnets_of(tx, other))
    return port


def find_interface(tx: Transaction, router: Router, choice: InterfaceChoice) -> Port:
    if not (choice.port_id or choice.subnet_id):
        raise Invalid("Give 'subnet_id' or 'port_id'.")
    for port in PORTS.all(tx, device_id=router.id, device_owner=INTERFACE, bound=True):
        subnet_ids = [subnet.id for subnet in subnets_of(tx, port)]
        if choice.port_id in (None, port.id) and choice.subnet_id in (None, *subnet_ids):
            return port
    raise NotFound(f"Router {router.id} has no interface {choice.port_id or choice.subnet_id}.")


def remove_interface(ctx: Context[NetworkService], port: Port) -> None:
    ports.drop(ctx.tx, port)


def subnets_of(tx: Transaction, port: Port) -> list[Subnet]:
    return [SUBNETS.get(tx, address.subnet_id) for address in ADDRESSES.all(tx, port_id=port.id)]


def _require_apart(new: list[Subnet], joined: list[Subnet]) -> None:
    for subnet in new:
        for other in joined:
            if ipaddress.ip_network(subnet.cidr).overlaps(ipaddress.ip_network(other.cidr)):
                raise Invalid(f"{subnet.cidr} overlaps with {other.cidr}, which the router has.")
