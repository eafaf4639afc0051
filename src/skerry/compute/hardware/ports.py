"""A create request's `networks`: checking them, and giving the new server its ports."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.drivers.protocol import NIC_SLOTS
from skerry.compute.hardware.device_tags import DeviceTag
from skerry.compute.service import ComputeContext, network_context
from skerry.compute.tables import INTERFACES, Interface, Server
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, as_invalid
from skerry.http.microversions import versioned
from skerry.network import ownership
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.ports.records import require_may_choose_addresses
from skerry.network.routers.auto_allocation import allocate_topology
from skerry.network.security_groups.records import find_security_group, set_security_groups
from skerry.network.tables import NETWORKS, PORTS, Network, Port


class Nic(Body):
    uuid: str | None = None
    port: str | None = None
    fixed_ip: str | None = None
    tag: Annotated[DeviceTag | None, versioned(since=mv.DEVICE_TAGS)] = None


Networks = Annotated[list[Nic], Meta(max_length=NIC_SLOTS)] | Literal["auto", "none"] | None


def validate_networks(networks: Networks, count: int) -> None:
    for nic in networks if isinstance(networks, list) else ():
        if not (nic.port or nic.uuid):
            raise Invalid("Each of 'networks' needs a 'uuid' or a 'port'.")
        if nic.port and nic.fixed_ip:
            raise Invalid("A 'port' has its addresses already, so it cannot have a 'fixed_ip'.")
        if count > 1 and (nic.port or nic.fixed_ip):
            raise Invalid("A port or an address can go to one server only: the count must be 1.")


def bind_ports(
    ctx: ComputeContext, server: Server, networks: Networks, groups: Sequence[str]
) -> None:
    """Create a port on each network, or take the port that the request names.

    The request's security groups go only to new ports. An existing port keeps its own.
    """
    with as_invalid():
        group_ids = [find_security_group(ctx.tx, server.project_id, each).id for each in groups]
        for nic in _nics(ctx, networks):
            port = bind_port(ctx, server, nic)
            wants_groups = port.port_security_enabled or list(groups) != ["default"]
            if group_ids and wants_groups and not nic.port:
                set_security_groups(network_context(ctx), port, group_ids)
            if nic.tag:
                INTERFACES.insert(ctx.tx, interface_of(server, port, nic.tag))


def bind_port(ctx: ComputeContext, server: Server, nic: Nic) -> Port:
    tx, service = ctx.tx, ctx.service.network
    device = bindings.Device(server.id, port_owner(server.zone), server.project_id)
    if nic.port:
        service.backend.usable()
        return bindings.bind_port(tx, device, ctx.owned(PORTS, nic.port))
    network = ownership.get(tx, ctx.caller, NETWORKS, nic.uuid or "")
    if nic.fixed_ip:
        require_may_choose_addresses(ctx.caller, network)
    fixed_ips = [FixedIp(ip_address=nic.fixed_ip)] if nic.fixed_ip else None
    return bindings.make_port(service, tx, device, network.id, fixed_ips)


def interface_of(server: Server, port: Port, tag: str | None = None) -> Interface:
    return Interface(id=port.id, project_id=server.project_id, server_id=server.id, tag=tag)


def usable_networks(tx: Transaction, project_id: str) -> list[Network]:
    return NETWORKS.all(tx, ownership.visible(Caller(project_id=project_id), NETWORKS))


def _nics(ctx: ComputeContext, networks: Networks) -> list[Nic]:
    """A request that names no network gets the project's only one. `auto` makes one if need be."""
    if networks == "none":
        return []
    if networks and networks != "auto":
        return networks
    choices = usable_networks(ctx.tx, ctx.caller.project_id)
    if len(choices) > 1:
        raise Conflict("Multiple possible networks were found. Name one in 'networks'.")
    if networks == "auto" and not choices:
        choices = [allocate_topology(network_context(ctx))]
    return [Nic(uuid=network.id) for network in choices]


def port_owner(zone: str | None) -> str:
    return f"compute:{zone}"
