"""What running guests do for their volumes."""

from contextlib import AbstractContextManager

from skerry.compute import guests, hardware, history, switchboard
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, SERVERS
from skerry.core import logs
from skerry.core.context import Caller
from skerry.volume import attachments


class GuestConsumer:
    def __init__(self, service: ComputeService) -> None:
        self._service = service

    def holding_still(self, server_id: str) -> AbstractContextManager[None]:
        return switchboard.holding_still(self._service, server_id)

    def notice_growth(self, server_id: str, volume_id: str, size_gib: int) -> None:
        service = self._service
        with service.engine.locks.hold(server_id):
            with service.db.read() as tx:
                guest = guests.in_use(tx, server_id)
                held = [each for each, _ in attachments.of(tx, server_id)]
                grown = [
                    hardware.volume_disk(service, tx, a) for a in held if a.volume_id == volume_id
                ]
            if guest and grown:
                service.hypervisor(guest.host).notice_growth(guest.id, grown[0])
                self._note_growth(server_id)

    def _note_growth(self, server_id: str) -> None:
        """Clients wait for this action to know that the guest has the new size."""
        with self._service.db.write() as tx:
            server = SERVERS.find(tx, server_id)
            has_run = ACTIONS.first(tx, server_id=server_id, request_id=logs.request_id.get())
            if server and not has_run:
                owner = Caller(server.user_id, server.project_id)
                history.note_action(tx, owner, server, "extend_volume")
