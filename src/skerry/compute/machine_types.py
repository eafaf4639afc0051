"""Giving a version to the machine types of servers from format 1, which stored none."""

from skerry.compute import hardware
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, MAIN, SERVERS
from skerry.core.json_columns import has_pair


def pin_unversioned(service: ComputeService) -> None:
    """Only a guest's own host knows which version "pc" has meant."""
    unversioned = has_pair(GUESTS.c.hardware_properties, "hw_machine_type", "pc")
    for host in service.hosts.working:
        with service.db.write() as tx:
            for guest in GUESTS.all(tx, unversioned, host=host.name):
                pinned = hardware.on_host(guest, host).hardware_properties
                GUESTS.update(tx, guest, hardware_properties=pinned)
                if guest.role == MAIN:  # To clients nothing has changed, so `updated_at` stays.
                    server = SERVERS.sql.update().where(SERVERS.c.id == guest.server_id)
                    tx.execute(server.values(hardware_properties=pinned))
