"""What hot-plugging a disk and a network card have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.service import ComputeService
from skerry.compute.tables import Guest
from skerry.core.errors import DriverError
from skerry.core.waiting import Awaited

_REPEAT_SECONDS = 1  # A guest that is still booting misses the request to release a device.


@contextmanager
def locked_guest(service: ComputeService, server_id: str) -> Iterator[Guest | None]:
    """Yield the server's guest, which no operation starts or stops during the block."""
    with service.engine.locks.hold(server_id):
        with service.db.read() as tx:
            guest = guest_in_use(tx, server_id)
        yield guest


def await_release(service: ComputeService, guest: Guest, noun: str, since: datetime) -> Awaited:
    """Return when to ask a guest again, or raise if `compute.detach_timeout` is over."""
    timeout = service.settings.detach_timeout
    left = timeout - (service.db.clock.now() - since).total_seconds()
    if left <= 0:
        raise DriverError(f"The guest did not let go of the {noun} within {timeout:g} seconds.")
    return Awaited(f"the guest to let go of the {noun}", (guest.id,), min(left, _REPEAT_SECONDS))
