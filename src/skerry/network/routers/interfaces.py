"""Adding and removing a router's interfaces. Each is a port that is bound to the router."""

import ipaddress

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, translate_error
from skerry.network import ownership
from skerry.network.driver_values import INTERFACE
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.ports.records import remove_port, require_may_choose_addresses
from skerry.network.routers.records import check_and_sync, subnets_of
from skerry.network.service import NetworkService
from skerry.network.tables import (
    FLOATING_IPS,
    NETWORKS,
    PORT_FORWARDINGS,
    PORTS,
    ROUTERS,
    SUBNETS,
    Port,
    Router,
)


class InterfaceChoice(Struct):
    subnet_id: str | None = None
    port_id: str | None = None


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
        if subnet.ipv6_address_mode and not subnet.ipv6_ra_mode:
            raise Invalid(
                f"Subnet {subnet.id} has no 'ipv6_ra_mode', so it expects another router."
            )
        if any(subnet in subnets_of(tx, each) for each in bindings.ports_of(tx, router.id)):
            raise Invalid(f"Router {router.id} already has a port on subnet {subnet.id}.")
        fixed = [FixedIp(subnet.id, subnet.gateway_ip)]
        port = bindings.make_port(ctx.service, tx, device, subnet.network_id, fixed)
    else:
        raise Invalid("Give exactly one of 'subnet_id' and 'port_id'.")
    check_and_sync(ctx, ownership.revise(tx, ROUTERS, router))
    return port


def find_interface(tx: Transaction, router: Router, choice: InterfaceChoice) -> Port:
    if not (choice.port_id or choice.subnet_id):
        raise Invalid("Give 'subnet_id' or 'port_id'.")
    for port in PORTS.all(tx, device_id=router.id, device_owner=INTERFACE, bound=True):
        subnet_ids = [subnet.id for subnet in subnets_of(tx, port)]
        if choice.port_id in (None, port.id) and choice.subnet_id in (None, *subnet_ids):
            return port
    name = "RouterInterfaceNotFound" if choice.port_id else "RouterInterfaceNotFoundForSubnet"
    text = f"Router {router.id} has no interface {choice.port_id or choice.subnet_id}."
    raise NotFound(text).named(name)


def remove_router_interface(ctx: Context[NetworkService], router: Router, port: Port) -> None:
    cidrs = [ipaddress.ip_network(subnet.cidr) for subnet in subnets_of(ctx.tx, port)]
    for floating in FLOATING_IPS.all(ctx.tx, router_id=router.id):
        forwardings = PORT_FORWARDINGS.all(ctx.tx, floatingip_id=floating.id)
        served = [floating.fixed_ip_address, *(each.internal_ip_address for each in forwardings)]
        if any(ipaddress.ip_address(ip) in cidr for ip in served if ip for cidr in cidrs):
            text = f"The floating IP {floating.floating_ip_address} needs this interface."
            raise Conflict(text).named("RouterInterfaceInUseByFloatingIP")
    remove_port(ctx.tx, port)
    with translate_error(Invalid, Conflict):
        check_and_sync(ctx, ownership.revise(ctx.tx, ROUTERS, router))
