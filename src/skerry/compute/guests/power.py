"""Powering guests on and off, and pausing them. Operations, start-up and `down` all use this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from skerry.compute.drivers.protocol import ALIVE, Power
from skerry.compute.guests.connections import connect_guest, disconnect_server
from skerry.compute.guests.lookup import guest_in_use, guests_of, possibly_running
from skerry.compute.service import ComputeService
from skerry.compute.tables import SERVERS, Guest, Server
from skerry.core import pauses, waiting
from skerry.core.errors import SkerryError
from skerry.core.service_hooks import logging_failure
from skerry.core.waiting import Awaited


def power_state(service: ComputeService, guest: Guest) -> Power:
    return service.hypervisor(guest.host).power(guest.id)


def power_on_guest(service: ComputeService, guest: Guest) -> None:
    """Boot, resume or unpause a guest. If it runs already, nothing happens."""
    hypervisor = service.hypervisor(guest.host)
    if hypervisor.power(guest.id) in (Power.OFF, Power.SUSPENDED):
        try:
            hypervisor.start(guest.id, connect_guest(service, guest))
        except (SkerryError, OSError):
            with logging_failure(f"unplug server {guest.server_id}"):
                if hypervisor.power(guest.id) not in ALIVE:
                    disconnect_server(service, guest.server_id, service.node_of(guest))
            raise
    hypervisor.unpause(guest.id)


def power_off_guests(service: ComputeService, server_id: str) -> None:
    """Cut the power of all the server's guests, and unplug its ports."""
    with service.db.read() as tx:
        found = possibly_running(service, guests_of(tx, server_id))
    for guest in found:
        service.hypervisor(guest.host).power_off(guest.id)
    for node in {service.node_of(guest) for guest in found} or [service.cluster.name]:
        disconnect_server(service, server_id, node)


def power_off_other_guests(
    service: ComputeService, found: Sequence[Guest], kept: Guest | None
) -> None:
    for guest in possibly_running(service, found):
        if guest != kept:
            service.hypervisor(guest.host).power_off(guest.id)


def pause_or_suspend_guest(service: ComputeService, guest: Guest, wanted: Power) -> bool:
    """Bring a guest to `wanted`, and return whether it got there. One that is off cannot."""
    hypervisor = service.hypervisor(guest.host)
    if hypervisor.power(guest.id) not in (*ALIVE, Power.SUSPENDED):
        return False
    if wanted is Power.PAUSED:
        hypervisor.pause(guest.id)
    else:
        hypervisor.suspend(guest.id)
        disconnect_server(service, guest.server_id, service.node_of(guest))
    return hypervisor.power(guest.id) is wanted


@contextmanager
def locked_in_place(service: ComputeService, server_id: str) -> Iterator[None]:
    """Hold a server's lock, once any live migration has ended.

    A guest that has been sent must not be unpaused, and its disks must not change on the way.
    """

    def look() -> Awaited | None:
        with service.db.read() as tx:
            is_moving = SERVERS.first(tx, id=server_id, status="migrating")
        return Awaited(f"server {server_id} to migrate", (server_id,)) if is_moving else None

    while True:
        waiting.wait(look)
        with service.engine.locks.hold(server_id):
            if not look():
                yield
                return


@contextmanager
def paused_for_copy(service: ComputeService, server_id: str) -> Iterator[None]:
    """Pause a server's guest while a volume of it is copied, and let no operation start it."""
    with locked_in_place(service, server_id):
        with service.db.read() as tx:
            guest = guest_in_use(tx, server_id)
        if not guest or service.hypervisor(guest.host).power(guest.id) is not Power.RUNNING:
            yield
            return
        with pauses.counted():
            try:
                service.hypervisor(guest.host).pause(guest.id)
                yield
            finally:
                service.hypervisor(guest.host).unpause(guest.id)


def should_have_process(server: Server) -> bool:
    return server.state == "paused" or (server.runs and server.state != "error")
