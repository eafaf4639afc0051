"""Deleting guests and their files."""

from skerry.compute.guests.leftovers import close_volumes, revoke_volumes, unplug_ports
from skerry.compute.guests.lookup import find_guest
from skerry.compute.guests.records import update_spare_quota
from skerry.compute.migrations.records import update_migration_status
from skerry.compute.service import ComputeService, ServerJob
from skerry.compute.tables import GUESTS, MAIN, SERVERS, STALE, Guest
from skerry.core.dependents import Change


def delete_guests(job: ServerJob, guests: list[Guest]) -> None:
    """Delete these guests. They are marked stale first, so that no undo returns to half a guest."""
    if not guests:
        return
    with job.write() as (tx, server):
        for guest in guests:
            stored = GUESTS.get(tx, guest.id)
            job.service.dependents.require_none(tx, stored, Change.DELETE)
            GUESTS.update(tx, stored, role=STALE)
        if not find_guest(tx, job.id, MAIN):
            SERVERS.update(tx, server, host=None, zone=server.asked_zone)
    for guest in guests:
        revoke_volumes(job.service, guest)
    # The guests of a node that is down stay marked, and it deletes them when it returns.
    guests = [each for each in guests if not job.service.cluster.is_down(job.service.node_of(each))]
    for guest in guests:
        _destroy(job.service, guest)
    with job.write() as (tx, server):
        GUESTS.delete_all(tx, GUESTS.c.id.in_([guest.id for guest in guests]))
        update_spare_quota(tx, server)


def delete_stale_guest(service: ComputeService, guest: Guest) -> None:
    """Finish deleting a guest that `delete_guests` could only mark."""
    with service.engine.locks.hold(guest.server_id):
        _destroy(service, guest)
        with service.db.write() as tx:
            GUESTS.delete_all(tx, id=guest.id)
            if server := SERVERS.find(tx, guest.server_id):
                update_spare_quota(tx, server)
                if not server.operation_id:
                    update_migration_status(tx, server, reverting=False)


def _destroy(service: ComputeService, guest: Guest) -> None:
    close_volumes(service, guest)
    service.hypervisor(guest.host).destroy(guest.id)
    unplug_ports(service, guest)
