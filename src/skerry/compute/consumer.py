"""What running guests do for their volumes."""

from contextlib import AbstractContextManager

from skerry.compute import guests, hardware, switchboard
from skerry.compute.service import ComputeService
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
