"""Pinning a guest's machine type to one version, so that a newer QEMU does not change it."""

from skerry.compute.backends import Host
from skerry.compute.hardware.properties import MACHINE_TYPE
from skerry.compute.hardware.validation import ServerOrGuest, unsuitable_hosts, with_properties
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, MAIN, SERVERS
from skerry.core.json_columns import has_pair


def pin_machine_type(config: ServerOrGuest, host: Host) -> ServerOrGuest:
    """Replace an alias such as "q35" with the versioned name that it has on this host."""
    unsuitable_hosts([host], config)  # It raises if this host cannot give the hardware.
    asked = config.hardware_properties[MACHINE_TYPE]
    return with_properties(config, hw_machine_type=host.features.machine_types.get(asked, asked))


def pin_unversioned_machine_types(service: ComputeService) -> None:
    """Pin the machine types of the guests that format 1 stored as plain "pc".

    This runs at start-up and not in a database migration, because only a guest's own host knows
    which version "pc" has meant.
    """
    unversioned = has_pair(GUESTS.c.hardware_properties, "hw_machine_type", "pc")
    for host in service.hosts.working:
        with service.db.write() as tx:
            for guest in GUESTS.all(tx, unversioned, host=host.name):
                pinned = pin_machine_type(guest, host).hardware_properties
                GUESTS.update(tx, guest, hardware_properties=pinned)
                if guest.role == MAIN:  # To clients nothing has changed, so `updated_at` stays.
                    server = SERVERS.sql.update().where(SERVERS.c.id == guest.server_id)
                    tx.execute(server.values(hardware_properties=pinned))
