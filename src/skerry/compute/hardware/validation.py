"""Checking that a server's hardware is consistent, and that a host can provide it."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec import structs

from skerry.compute.backends import Host
from skerry.compute.drivers.devices import Bus
from skerry.compute.hardware import disks
from skerry.compute.hardware.properties import devices_of, disk_limits, missing_feature
from skerry.compute.tables import Guest, LocalMapping, Server
from skerry.core.errors import Invalid
from skerry.volume.tables import Attachment

ServerOrGuest = TypeVar("ServerOrGuest", Server, Guest)


def validate_hardware(
    config: ServerOrGuest, attached: Sequence[Attachment], others: Iterable[LocalMapping] = ()
) -> ServerOrGuest:
    """Refuse hardware that cannot take these disks, and add a SCSI controller if they need one.

    The controller is stored in the returned row, because the guest must keep it after its last SCSI
    disk is detached.
    """
    disk_limits(config.hardware_specs)
    mappings = [*disks.local(config).values(), *others]
    if Bus.SCSI in disks.require_bus_capacity(devices_of(config), mappings, attached):
        return with_properties(config, hw_scsi_model="virtio-scsi")
    return config


def unsuitable_hosts(hosts: Iterable[Host], config: Server | Guest) -> dict[str, str]:
    """Return the hosts that lack some of this hardware, with the reason. Raise if all do."""
    wanted, working = devices_of(config), [host for host in hosts if not host.outage]
    missing = {h.name: missing_feature(wanted, h.features) for h in working}
    if missing and all(missing.values()):
        raise Invalid(f"No host for this server can honour {missing[working[0].name]}.")
    return {name: f"cannot honour {feature}" for name, feature in missing.items() if feature}


def with_properties(config: ServerOrGuest, **properties: str) -> ServerOrGuest:
    return structs.replace(config, hardware_properties=config.hardware_properties | properties)
