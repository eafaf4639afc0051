"""A router's external gateway, which is a port that is bound to the router, and its source NAT."""

from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.network.driver_values import GATEWAY
from skerry.network.networks.records import get_external_network
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.ports.records import remove_port
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, FLOATING_IPS, PORTS, Port, Router


class GatewayInfo(Struct):
    network_id: str | None = None
    enable_snat: bool | None = None
    external_fixed_ips: Annotated[list[FixedIp], Meta(max_length=2)] | None = None
    qos_policy_id: None = None


def gateway_of(tx: Transaction, router_id: str) -> Port | None:
    return PORTS.first(tx, device_id=router_id, device_owner=GATEWAY, bound=True)


def set_gateway(ctx: Context[NetworkService], router: Router, info: GatewayInfo) -> bool:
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
        text = f"Floating IPs need the present gateway of router {router.id}."
        raise Conflict(text).named("RouterExternalGatewayInUseByFloatingIp")
    if old:
        remove_port(tx, old)
    if info.network_id:
        network = get_external_network(ctx, info.network_id)
        if info.external_fixed_ips:
            ctx.caller.require_admin("choose a router's 'external_fixed_ips'")
        device = bindings.Device(router.id, GATEWAY, router.project_id)
        bindings.make_port(ctx.service, tx, device, network.id, info.external_fixed_ips or None)
    return snat
