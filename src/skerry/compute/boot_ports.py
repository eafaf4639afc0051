"""The network cards that a request for a server asks for."""

from collections.abc import Sequence

from msgspec import Struct

from skerry.compute.service import ComputeService
from skerry.compute.tables import Server
from skerry.core.context import Caller, Context
from skerry.core.errors import Conflict, Invalid, as_invalid
from skerry.network import bindings, ownership, ports
from skerry.network.ports import FixedIp
from skerry.network.tables import NETWORKS, PORTS

MAX_NICS = 10


class Nic(Struct):
    uuid: str | None = None
    port: str | None = None
    fixed_ip: str | None = None


def bind(ctx: Context[ComputeService], server: Server, nics: Sequence[Nic] | None) -> None:
    tx, service = ctx.tx, ctx.service.network
    device = bindings.Device(server.id, f"compute:{server.zone}", server.project_id)
    for nic in nics or _only_network(ctx):
        with as_invalid():
            if nic.port:
                service.backend.usable()
                bindings.borrow_port(tx, device, ctx.owned(PORTS, nic.port))
            elif nic.uuid:
                network = ownership.get(tx, ctx.caller, NETWORKS, nic.uuid)
                if nic.fixed_ip:
                    ports.require_may_choose_addresses(ctx.caller, network)
                fixed_ips = [FixedIp(ip_address=nic.fixed_ip)] if nic.fixed_ip else None
                bindings.make_port(service, tx, device, network.id, fixed_ips)
            else:
                raise Invalid("Each of 'networks' needs a 'uuid' or a 'port'.")


def _only_network(ctx: Context[ComputeService]) -> list[Nic]:
    as_tenant = Caller(project_id=ctx.caller.project_id)
    choices = NETWORKS.all(ctx.tx, ownership.visible(as_tenant, NETWORKS))
    if len(choices) > 1:
        raise Conflict("Multiple possible networks were found. Name one in 'networks'.")
    return [Nic(uuid=network.id) for network in choices]
