"""Creating, changing and deleting port forwardings."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Json, Text, given
from skerry.network import ownership, sync
from skerry.network.floating_ips.records import router_between, servable_address
from skerry.network.ownership import LongDescription
from skerry.network.ports.ip_allocation import stop_forwarding
from skerry.network.service import NetworkService
from skerry.network.tables import FLOATING_IPS, PORT_FORWARDINGS, FloatingIp, PortForwarding

_MAX_FORWARDINGS = 256  # Of one floating IP.
_MAX_SHIFTED = 1024  # A router has an entry for each port of a range that it leads to other ports.

PortNumber = Annotated[int, Meta(ge=1, le=65535)]
PortRange = Annotated[str, Meta(pattern=r"^[0-9]{1,5}(:[0-9]{1,5})?\Z")]


class ForwardingFields(Struct, kw_only=True, forbid_unknown_fields=True):
    description: LongDescription | UnsetType = UNSET
    protocol: Literal["tcp", "udp"] | UnsetType = UNSET
    internal_port_id: str | None = None
    internal_ip_address: Text | None = None
    internal_port: PortNumber | None = None
    internal_port_range: PortRange | PortNumber | None = None
    external_port: PortNumber | None = None
    external_port_range: PortRange | PortNumber | None = None


class NewForwarding(ForwardingFields, kw_only=True):
    project_id: Text | None = None
    tenant_id: Text | None = None


def create_forwarding(
    ctx: Context[NetworkService], floating_id: str, new: NewForwarding
) -> PortForwarding:
    floating = ctx.owned(FLOATING_IPS, floating_id)
    if (new.project_id or new.tenant_id) not in (None, floating.project_id):
        raise Invalid("A port forwarding belongs to the project of its floating IP.")
    if floating.port_id:
        raise Conflict(f"Floating IP {floating.id} is associated with port {floating.port_id}.")
    if PORT_FORWARDINGS.count(ctx.tx, floatingip_id=floating.id) >= _MAX_FORWARDINGS:
        raise Conflict(f"A floating IP may have at most {_MAX_FORWARDINGS} port forwardings.")
    fields = _fields(ctx, floating, new, None)
    fields.setdefault("protocol", "tcp")
    for name in {"internal_port_id", "internal_port", "external_port"} - fields.keys():
        raise Invalid(f"A port forwarding needs '{name}'.")
    forwarding = PortForwarding(project_id=floating.project_id, floatingip_id=floating.id, **fields)
    return _checked(ctx, ownership.add(ctx.service, ctx.tx, PORT_FORWARDINGS, forwarding))


def get_forwarding(
    ctx: Context[NetworkService], floating_id: str, forwarding_id: str
) -> PortForwarding:
    floating = ctx.owned(FLOATING_IPS, floating_id)
    if found := PORT_FORWARDINGS.first(ctx.tx, id=forwarding_id, floatingip_id=floating.id):
        return found
    raise PORT_FORWARDINGS.not_found(forwarding_id)


def update_forwarding(
    ctx: Context[NetworkService], forwarding: PortForwarding, changes: ForwardingFields
) -> PortForwarding:
    fields = _fields(ctx, FLOATING_IPS.get(ctx.tx, forwarding.floatingip_id), changes, forwarding)
    return _checked(ctx, ownership.change(ctx.tx, PORT_FORWARDINGS, forwarding, **fields))


def delete_forwarding(ctx: Context[NetworkService], forwarding: PortForwarding) -> None:
    stop_forwarding(ctx.tx, forwarding)
    sync.after_commit(ctx)


def _fields(
    ctx: Context[NetworkService],
    floating: FloatingIp,
    asked: ForwardingFields,
    before: PortForwarding | None,
) -> Json:
    """Return the columns that a request sets, and give the floating IP the router that it needs."""
    fields = {key: x for key, x in given(asked).items() if key in ("description", "protocol")}
    fields |= _ports("internal_port", asked.internal_port, asked.internal_port_range)
    fields |= _ports("external_port", asked.external_port, asked.external_port_range)
    port_id = asked.internal_port_id or (before.internal_port_id if before else None)
    if port_id and (asked.internal_port_id or asked.internal_ip_address):
        address = servable_address(ctx, floating, port_id, asked.internal_ip_address)
        router_id = router_between(ctx.tx, address, floating.floating_network_id)
        others = PORT_FORWARDINGS.count(ctx.tx, floatingip_id=floating.id) - bool(before)
        if others and floating.router_id != router_id:
            raise Conflict(f"Floating IP {floating.id} forwards through another router.")
        ownership.change(ctx.tx, FLOATING_IPS, floating, router_id=router_id)
        fields |= {"internal_port_id": address.port_id, "internal_ip_address": address.ip}
    return fields


def _ports(name: str, single: int | None, span: str | int | None) -> Json:
    if single and span:
        raise Invalid(f"Give at most one of '{name}' and '{name}_range'.")
    if not (single or span):
        return {}
    ends = [int(end) for end in str(single or span).split(":")]
    if not 1 <= ends[0] <= ends[-1] <= 65535:
        raise Invalid(f"'{name}_range' must be FIRST:LAST, from 1 to 65535.")
    return {name: ends[0], f"last_{name}": ends[-1]}


def _checked(ctx: Context[NetworkService], new: PortForwarding) -> PortForwarding:
    outer, inner = (
        new.last_external_port - new.external_port,
        new.last_internal_port - new.internal_port,
    )
    if inner not in (0, outer):
        raise Invalid("The internal range must be one port, or as long as the external range.")
    if inner >= _MAX_SHIFTED and new.internal_port != new.external_port:
        raise Invalid(f"A range of more than {_MAX_SHIFTED} ports must keep its port numbers.")
    rows = PORT_FORWARDINGS.c
    overlaps = (rows.external_port <= new.last_external_port) & (
        rows.last_external_port >= new.external_port
    )
    same = {"floatingip_id": new.floatingip_id, "protocol": new.protocol}
    if other := PORT_FORWARDINGS.first(ctx.tx, rows.id != new.id, overlaps, **same):
        raise Invalid(f"Port forwarding {other.id} already has one of these external ports.")
    sync.after_commit(ctx)
    return new
