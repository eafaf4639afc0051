"""Powering a server's guest on and off: the same for operations, start-up and `skerry down`."""

from collections.abc import Callable
from datetime import datetime, timedelta

from skerry.compute.drivers.protocol import Disk, Guest, Nic, Power
from skerry.compute.service import ComputeService
from skerry.compute.tables import Server
from skerry.network import bindings
from skerry.volume import attachments


def power_on(service: ComputeService, server: Server) -> None:
    """Plug the guest's ports and start it. One that already runs notices nothing."""
    with service.db.read() as tx:
        plugs = bindings.plugs(tx, server.id)
        disks = [
            Disk(attachments.local_disk(service.volumes, tx, attachment).path, volume.id)
            for attachment, volume in attachments.of(tx, server.id)
        ]
    guest = Guest(
        id=server.id,
        vcpus=server.vcpus,
        ram_mib=server.ram,
        disks=disks,
        nics=[Nic(each.mac, *service.network.backend.usable().plug_guest(each)) for each in plugs],
    )
    service.hypervisor(server.host).start(guest)


def power_off(service: ComputeService, server: Server) -> None:
    """Cut the power, and unplug the guest's ports."""
    service.hypervisor(server.host).power_off(server.id)
    bindings.unplug(service.network, server.id)


def shutdown_deadline(service: ComputeService) -> datetime:
    return service.db.clock.now() + timedelta(seconds=service.settings.shutdown_timeout)


def ask_to_shut_down(
    service: ComputeService,
    server: Server,
    deadline: datetime,
    check_still_wanted: Callable[[], object] = lambda: None,
) -> bool:
    """Press the power button until the guest is off, and return whether it was in time.

    A guest that is still booting misses the signal, so it is repeated.
    """
    hypervisor = service.hypervisor(server.host)
    while hypervisor.power(server.id) is Power.RUNNING:
        if (left := (deadline - service.db.clock.now()).total_seconds()) <= 0:
            return False
        check_still_wanted()
        hypervisor.press_power_button(server.id)
        hypervisor.wait_while_running(
            server.id, min(left, service.settings.shutdown_retry_interval)
        )
    return True
