"""The steps that an attach and a detach share: hot-plugging a disk and unplugging it."""

from collections.abc import Iterator
from contextlib import contextmanager

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.connections import connect_volume
from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.hardware import disks
from skerry.compute.instance_actions.records import close_request_action
from skerry.compute.service import ComputeService
from skerry.compute.tables import Guest
from skerry.core import messages, waiting
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.core.lifecycle import Lifecycle, action_of
from skerry.core.operations import Job, step, waiting_step
from skerry.core.waiting import Awaited
from skerry.volume.attachments.guest_disks import close_guest_disk
from skerry.volume.attachments.statuses import complete_attachment
from skerry.volume.tables import ATTACHMENTS, Attachment

AttachmentJob = Job[ComputeService, Attachment]

_REPEAT_SECONDS = 1  # A guest that is still booting misses the request to release a disk.


class AttachmentLifecycle(Lifecycle[Attachment]):
    """Ends an operation through the volume service, which keeps the volume's status in step."""

    def end_operation(
        self, tx: Transaction, record: Attachment, failure: str | None = None
    ) -> Attachment:
        """Release the attachment from its operation, and close the server's action."""
        assert record.operation_id
        if failure:
            failure = f"Volume {record.volume_id}: {failure}"
            messages.create(tx, action_of(record.operation_id), self.table.noun, record, failure)
        close_request_action(tx, record.server_id, failure)
        return self.table.update(tx, record, operation_id=None, fault=failure)

    def fail(self, tx: Transaction, record: Attachment, status: str, reason: str) -> Attachment:
        """Leave the volume attached, because the guest may still have the disk."""
        record = self.end_operation(tx, record, reason)
        complete_attachment(tx, record.id)
        return record


LIFECYCLE = AttachmentLifecycle(
    ATTACHMENTS, {"reserved": ["attaching"], "detaching": ["detaching"]}
)


@step
def plug(job: AttachmentJob) -> None:
    with _locked_guest(job) as guest:
        if guest:
            hypervisor = job.service.hypervisor(guest.host)
            hypervisor.plug(guest.id, connect_volume(job.service, guest, job.current()))
            if hypervisor.power(guest.id) is Power.OFF:
                close_guest_disk(job.service.volumes, job.id)


@waiting_step
def unplug(job: AttachmentJob) -> None:
    """Ask the guest to release the disk, until it does or `compute.detach_timeout` is over."""
    attachment, timeout = job.current(), job.service.settings.detach_timeout

    def look() -> Awaited | None:
        with _locked_guest(job) as guest:
            if guest is None:
                return None
        if job.service.hypervisor(guest.host).unplug(guest.id, disks.slot_of(attachment), 0):
            close_guest_disk(job.service.volumes, job.id)
            return None
        left = timeout - (job.db.clock.now() - attachment.updated_at).total_seconds()
        if left <= 0:
            raise DriverError(f"The guest did not let go of the disk within {timeout:g} seconds.")
        return Awaited("the guest to let go of the disk", (guest.id,), min(left, _REPEAT_SECONDS))

    waiting.wait(look)


@contextmanager
def _locked_guest(job: AttachmentJob) -> Iterator[Guest | None]:
    """Yield the server's guest, which no operation starts or stops during the block."""
    server_id = job.current().server_id
    assert server_id
    with job.service.engine.locks.hold(server_id):
        with job.read() as (tx, _):
            guest = guest_in_use(tx, server_id)
        yield guest
