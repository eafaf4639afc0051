"""Measuring a server's guest and its ports, on the node that runs it."""

from typing import NamedTuple

from skerry.compute.drivers.protocol import Activity
from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Guest
from skerry.core.errors import Conflict, DriverError, WrongStatus, translate_error
from skerry.network.drivers.protocol import Traffic
from skerry.network.ports import bindings
from skerry.network.tables import Port


class Diagnostics(NamedTuple):
    guest: Guest
    activity: Activity
    ports: list[tuple[Port, Traffic]]


def measure_server(ctx: ComputeContext, server_id: str) -> Diagnostics:
    service, server = ctx.service, ctx.owned(SERVERS, server_id)
    if not (server.runs and (guest := guest_in_use(ctx.tx, server.id))):
        raise WrongStatus(f"Server {server.id} is {server.state}, and for this it must be running.")
    hypervisor, ports = service.hypervisor(guest.host), bindings.ports_of(ctx.tx, server.id)

    def measure() -> Diagnostics:
        network = service.network.driver_on(service.node_of(guest))
        traffic = [(port, network.traffic(port.id)) for port in ports]
        return Diagnostics(guest, hypervisor.activity(guest.id), traffic)

    with translate_error(DriverError, Conflict):
        return ctx.outside(measure)
