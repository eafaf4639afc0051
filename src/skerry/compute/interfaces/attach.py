"""Attaching a port to a server, or a new port of a network."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.drivers.protocol import NIC_SLOTS
from skerry.compute.hardware.device_tags import DeviceTag
from skerry.compute.hardware.ports import Nic, bind_port, interface_of, usable_networks
from skerry.compute.instance_actions.records import open_action
from skerry.compute.interfaces.steps import LIFECYCLE, InterfaceJob, plug, release, unplug
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext, ComputeService
from skerry.compute.tables import ACTIONS, INTERFACES, Server
from skerry.core import waiting
from skerry.core.errors import DriverError, Forbidden, Invalid
from skerry.core.operations import attempt, operation, settle
from skerry.core.waiting import Awaited
from skerry.http.microversions import versioned
from skerry.network import sync
from skerry.network.ports import bindings
from skerry.network.tables import PORTS, Port


class Address(Body):
    ip_address: str


class NewInterface(Body):
    net_id: str | None = None
    port_id: str | None = None
    fixed_ips: Annotated[list[Address], Meta(max_length=1)] | None = None
    tag: Annotated[DeviceTag | None, versioned(since=mv.TAGGED_ATTACHMENTS)] = None


def attach_interface(ctx: ComputeContext, server_id: str, new: NewInterface) -> Port:
    """Admit an attach. As in Nova, the reply waits until the guest has the card."""
    service, tx, server = ctx.service, ctx.tx, get_unlocked_server(ctx, server_id)
    require_state(server, "active", "paused", "stopped")
    service.hypervisor(server.host)  # It raises if the host is down.
    taken = {port.position for port in bindings.ports_of(tx, server.id)}
    if not (free := set(range(NIC_SLOTS)) - taken):
        raise Forbidden(f"A server can have no more than {NIC_SLOTS} network cards.")
    with ctx.as_owner(server) as owner:
        port = bind_port(owner, server, _nic(ctx, server, new))
    port = PORTS.update(tx, port, position=min(free))
    sync.update_names_after_commit(service.network, tx)
    action = open_action(tx, ctx.caller, server, "attach_interface")
    service.engine.create(tx, attach_interface_operation, interface_of(server, port, new.tag))
    tx.follow_ups.append(partial(waiting.wait, partial(_pending, service, port.id, action.id)))
    return port


def _nic(ctx: ComputeContext, server: Server, new: NewInterface) -> Nic:
    if new.net_id and new.port_id:
        raise Invalid("Give only one of 'net_id' and 'port_id'.")
    if new.fixed_ips and not new.net_id:
        raise Invalid("'fixed_ips' needs a 'net_id'.")
    if new.net_id or new.port_id:
        return Nic(new.net_id, new.port_id, new.fixed_ips[0].ip_address if new.fixed_ips else None)
    if len(choices := usable_networks(ctx.tx, server.project_id)) != 1:
        raise Invalid(f"The project can use {len(choices)} networks. Name one in 'net_id'.")
    return Nic(choices[0].id)


def _pending(service: ComputeService, port_id: str, action_id: str) -> Awaited | None:
    with service.db.read() as tx:
        if INTERFACES.first(tx, id=port_id, status="attaching"):
            return Awaited("the guest to take the network card", (port_id,), seconds=1)
        if failure := ACTIONS.get(tx, action_id).failure:
            raise DriverError(failure)
    return None


@operation("server.attach_interface.v1", LIFECYCLE, during="attaching", failed="attached")
def attach_interface_operation(job: InterfaceJob) -> None:
    if reason := attempt(plug, job):
        unplug(job)
        release(job, reason)
    else:
        settle(job, "attached")
