"""What the volume service asks of a guest: to pause for a copy, and to see a volume's new size."""

from contextlib import AbstractContextManager, nullcontext

from skerry.compute.drivers.protocol import ALIVE
from skerry.compute.guests.connections import connect_volume
from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.guests.power import paused_for_copy
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, SERVERS
from skerry.core import logs, messages
from skerry.core.context import Caller
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import VOLUMES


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
        with service.engine.locks.hold(server_id):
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
                        messages.create(tx, "volume.extend", VOLUMES.noun, volume, text)
                    continue
                if (hypervisor := service.hypervisor(guest.host)).power(guest.id) in ALIVE:
                    disk = connect_volume(service, guest, attachment)
                    hypervisor.notice_growth(guest.id, disk)
                self._record_extend_action(server_id)

    def _record_extend_action(self, server_id: str) -> None:
        """Record the action that clients wait for to know that the guest has the new size."""
        with self._service.db.write() as tx:
            server = SERVERS.find(tx, server_id)
            has_run = ACTIONS.first(tx, server_id=server_id, request_id=logs.request_id.get())
            if server and not has_run:
                owner = Caller(server.user_id, server.project_id)
                record_completed_action(tx, owner, server, "extend_volume")
