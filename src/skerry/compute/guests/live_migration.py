"""Sending a running guest to its successor on another host, and moving its ports' traffic."""

from collections.abc import Callable
from functools import partial

from skerry.compute.drivers.live_migration import Progress, Transfer
from skerry.compute.drivers.protocol import Hardware
from skerry.compute.guests.connections import connect_guest
from skerry.compute.guests.share_migration import hand_over_shares
from skerry.compute.hardware import disks
from skerry.compute.hardware.properties import devices_of
from skerry.compute.service import ComputeService
from skerry.compute.tables import Guest
from skerry.core.errors import DriverError
from skerry.network.drivers.protocol import Plug
from skerry.network.ports import bindings


def start_incoming(service: ComputeService, target: Guest) -> Hardware:
    hardware = connect_guest(service, target, migrating=True)
    service.hypervisor(target.host).start_incoming(target.id, hardware, _copied_slots(target))
    return hardware


def send_guest(
    service: ComputeService,
    source: Guest,
    target: Guest,
    hardware: Hardware,
    watch: Callable[[Progress], object],
) -> None:
    connect = partial(service.hypervisor(target.host).open_channel, target.id)
    speed = service.settings.live_migration.bandwidth
    before_switch = partial(hand_over_shares, service, target)
    transfer = Transfer(_copied_slots(source), connect, watch, speed, before_switch)
    try:
        service.hypervisor(source.host).migrate(source.id, hardware, transfer)
    except DriverError as error:  # The source only sees its stream end.
        if complaint := service.hypervisor(target.host).files.complaint(target.id):
            raise DriverError(f"{error} The destination said: {complaint}") from None
        raise


def has_moved(service: ComputeService, source: Guest, target: Guest) -> bool:
    """End the transfer, and return whether the target may run. Both ends must say so."""
    has_left = service.hypervisor(source.host).finish_outgoing(source.id)
    return has_left and service.hypervisor(target.host).finish_incoming(target.id)


def copy_flows(service: ComputeService, source: Guest, target: Guest) -> None:
    """Give the target's firewall the guest's connections, or it would drop their answers."""
    if (old := service.node_of(source)) != (new := service.node_of(target)):
        for plug in _plugs(service, source):
            flows = service.network.driver_on(old).flows(plug)
            service.network.driver_on(new).add_flows(plug, flows)


def activate_ports(service: ComputeService, guest: Guest) -> None:
    for plug in _plugs(service, guest):
        service.network.driver_on(service.node_of(guest)).activate(plug)


def _plugs(service: ComputeService, guest: Guest) -> list[Plug]:
    with service.db.read() as tx:
        return bindings.plugs(tx, guest.server_id)


def _copied_slots(guest: Guest) -> list[int]:
    devices = devices_of(guest)
    addresses = (disks.address_of_local(each, devices) for each in disks.local(guest).values())
    return [address.slot for address in addresses if not address.cdrom]
