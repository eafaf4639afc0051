"""Putting a server's guests in a power state: the same for operations, start-up and `down`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from skerry.compute import guests, hardware
from skerry.compute.drivers.protocol import ALIVE, Power
from skerry.compute.service import ComputeService
from skerry.compute.tables import Guest
from skerry.core import pauses
from skerry.core.errors import SkerryError
from skerry.core.service_hooks import logging_failure


def power_on(service: ComputeService, guest: Guest) -> None:
    """Boot, wake or unpause a guest. One that already runs notices nothing."""
    hypervisor = service.hypervisor(guest.host)
    if hypervisor.power(guest.id) in (Power.OFF, Power.SUSPENDED):
        try:
            hypervisor.start(guest.id, hardware.connect(service, guest))
        except (SkerryError, OSError):
            with logging_failure(f"unplug server {guest.server_id}"):
                if hypervisor.power(guest.id) not in ALIVE:
                    hardware.disconnect(service, guest.server_id, service.node_of(guest))
            raise
    hypervisor.unpause(guest.id)


def power_off(service: ComputeService, server_id: str) -> None:
    """Cut the power of all the server's guests, and unplug its ports."""
    with service.db.read() as tx:
        found = guests.perhaps_on(service, guests.of(tx, server_id))
    for guest in found:
        service.hypervisor(guest.host).power_off(guest.id)
    for node in {service.node_of(guest) for guest in found} or [service.cluster.name]:
        hardware.disconnect(service, server_id, node)


def power_off_others(service: ComputeService, found: Sequence[Guest], kept: Guest | None) -> None:
    for guest in guests.perhaps_on(service, found):
        if guest != kept:
            service.hypervisor(guest.host).power_off(guest.id)


def freeze(service: ComputeService, guest: Guest, wanted: Power) -> bool:
    """Pause or suspend a guest, and return whether there was a living one to do that to."""
    hypervisor = service.hypervisor(guest.host)
    if hypervisor.power(guest.id) not in (*ALIVE, Power.SUSPENDED):
        return False
    if wanted is Power.PAUSED:
        hypervisor.pause(guest.id)
    else:
        hypervisor.suspend(guest.id)
        hardware.disconnect(service, guest.server_id, service.node_of(guest))
    return hypervisor.power(guest.id) is wanted


@contextmanager
def holding_still(service: ComputeService, server_id: str) -> Iterator[None]:
    """Keep a server from writing to its disks, and its operations from starting it meanwhile."""
    with service.engine.locks.hold(server_id):
        with service.db.read() as tx:
            guest = guests.in_use(tx, server_id)
        if not guest or service.hypervisor(guest.host).power(guest.id) is not Power.RUNNING:
            yield
            return
        with pauses.counted():
            try:
                service.hypervisor(guest.host).pause(guest.id)
                yield
            finally:
                service.hypervisor(guest.host).unpause(guest.id)
