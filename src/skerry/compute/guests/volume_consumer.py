"""What the volume service asks of a guest: to pause, to see a new size, and to move a volume."""

from contextlib import AbstractContextManager, nullcontext

from skerry.compute.drivers.protocol import ALIVE, Disk
from skerry.compute.guests.connections import as_disk, connect_volume
from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.guests.power import (
    locked_in_place,
    paused_for_copy,
    power_state,
    should_have_process,
)
from skerry.compute.hardware import disks
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, GUESTS, MAIN, RESCUE, SERVERS, Guest
from skerry.core import logs, messages
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.volume.attachments.guest_disks import guest_disk_in
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment


def consumer_node(
    service: ComputeService, tx: Transaction, server_id: str, *, also_stopped: bool
) -> str | None:
    server = SERVERS.find(tx, server_id)
    if server and server.host and (also_stopped or should_have_process(server)):
        return service.hosts[server.host].node
    return None


class GuestConsumer:
    def __init__(self, service: ComputeService) -> None:
        self._service = service

    def pause_writes(self, server_id: str) -> AbstractContextManager[None]:
        """Have the guest's own node pause it. That node unpauses it even if this one dies."""
        service = self._service
        with service.db.read() as tx:
            guest = guest_in_use(tx, server_id)
        if guest and (node := service.node_of(guest)) != service.cluster.name:
            if service.cluster.is_removed(node):
                return nullcontext()
            return service.cluster.reach(node, GuestConsumer).pause_writes(server_id)
        return paused_for_copy(service, server_id)

    def volume_extended(self, server_id: str, volume_id: str, size_gib: int) -> None:
        service = self._service
        with locked_in_place(service, server_id):
            with service.db.read() as tx:
                guest = guest_in_use(tx, server_id)
                attached = attached_volumes(tx, server_id)
            for attachment, volume in attached:
                if not guest or volume.id != volume_id:
                    continue
                # NBD reports a size only when it connects, and QEMU resizes no read-only disk.
                if attachment.link_node or attachment.read_only:
                    text = f"Server {server_id} sees the new size once it is stopped and started."
                    with service.db.write() as tx:
                        messages.warn(tx, "volume.extend", VOLUMES.noun, volume, text)
                    continue
                if (hypervisor := service.hypervisor(guest.host)).power(guest.id) in ALIVE:
                    disk = connect_volume(service, guest, attachment)
                    hypervisor.notice_growth(guest.id, disk)
                self._record_extend_action(server_id)

    def mirror_volume(self, attachment_id: str, pool: str) -> bool | None:
        guest, attachment = self._live_guest(attachment_id)
        if guest is None:
            return None
        with self._service.db.read() as tx:
            if SERVERS.first(tx, id=guest.server_id, status="migrating"):
                return False  # QEMU cannot hand over a disk that a mirror still writes.
        disk = self._disk_in(guest, attachment, pool)
        return self._service.hypervisor(guest.host).mirror_disk(guest.id, disk)

    def pivot_volume(self, attachment_id: str) -> bool:
        guest, attachment = self._live_guest(attachment_id)
        if guest is None:
            return True
        with self._service.db.read() as tx:
            pool = VOLUMES.get(tx, attachment.volume_id).pool
        disk = self._disk_in(guest, attachment, pool or "")
        return self._service.hypervisor(guest.host).pivot_disk(guest.id, disk)

    def cancel_mirror(self, attachment_id: str) -> None:
        guest, attachment = self._live_guest(attachment_id)
        if guest:
            self._service.hypervisor(guest.host).cancel_mirror(guest.id, disks.slot_of(attachment))

    def _live_guest(self, attachment_id: str) -> tuple[Guest | None, Attachment]:
        """Return whichever guest has a volume open. During a rescue, that may be either."""
        with self._service.db.read() as tx:
            attachment = ATTACHMENTS.get(tx, attachment_id)
            found = GUESTS.all(tx, server_id=attachment.server_id, role={MAIN, RESCUE})
        live = (guest for guest in found if power_state(self._service, guest) in ALIVE)
        return next(live, None), attachment

    def _disk_in(self, guest: Guest, attachment: Attachment, pool: str) -> Disk:
        node = self._service.node_of(guest)
        opened = guest_disk_in(self._service.volumes, attachment.id, pool, node)
        return as_disk(guest, attachment, opened)

    def _record_extend_action(self, server_id: str) -> None:
        """Record the action that clients wait for to know that the guest has the new size."""
        with self._service.db.write() as tx:
            server = SERVERS.find(tx, server_id)
            has_run = ACTIONS.first(tx, server_id=server_id, request_id=logs.request_id.get())
            if server and not has_run:
                owner = Caller(server.user_id, server.project_id)
                record_completed_action(tx, owner, server, "extend_volume")
