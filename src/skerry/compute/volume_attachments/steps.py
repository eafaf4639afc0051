"""The steps that an attach and a detach share: hot-plugging a disk and unplugging it."""

from contextlib import AbstractContextManager

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.connections import connect_volume
from skerry.compute.guests.hot_plug import await_release, locked_guest
from skerry.compute.hardware import disks
from skerry.compute.instance_actions.records import announce_on_server, close_request_action
from skerry.compute.service import ComputeService
from skerry.compute.tables import Guest
from skerry.core import events, messages, waiting
from skerry.core.database import Transaction
from skerry.core.lifecycle import Lifecycle
from skerry.core.operations import Job, step, waiting_step
from skerry.core.waiting import Awaited
from skerry.volume.attachments.guest_disks import close_guest_disk
from skerry.volume.attachments.statuses import complete_attachment
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment

AttachmentJob = Job[ComputeService, Attachment]


class AttachmentLifecycle(Lifecycle[Attachment]):
    """Ends an operation through the volume service, which keeps the volume's status in step."""

    def end_operation(
        self, tx: Transaction, record: Attachment, failure: str | None = None
    ) -> Attachment:
        """Release the attachment from its operation, and tell its volume and its server."""
        verb = "attach" if record.status == "attaching" else "detach"
        if failure:
            volume = VOLUMES.get(tx, record.volume_id)
            events.emit(tx, f"volume.{verb}.error", volume, record.operation_id)
            messages.create(tx, f"volume.{verb}", VOLUMES.noun, volume, failure, record.server_id)
            failure = f"Volume {record.volume_id}: {failure}"
        announce_on_server(tx, record.server_id, f"{verb}_volume", record.operation_id, failure)
        close_request_action(tx, record.server_id, failure)
        return self.table.update(tx, record, operation_id=None, fault=failure)

    def fail(self, tx: Transaction, record: Attachment, status: str, reason: str) -> Attachment:
        """Leave the volume attached, because the guest may still have the disk."""
        record = self.end_operation(tx, record, reason)
        record = self.table.update(tx, record, attached_at=record.attached_at or tx.now)
        complete_attachment(tx, record.id)  # With `attached_at` set, this announces no success.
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
    attachment = job.current()

    def look() -> Awaited | None:
        with _locked_guest(job) as guest:
            if guest is None:
                return None
        if job.service.hypervisor(guest.host).unplug(guest.id, disks.slot_of(attachment), 0):
            close_guest_disk(job.service.volumes, job.id)
            return None
        return await_release(job.service, guest, "disk", attachment.updated_at)

    waiting.wait(look)


def _locked_guest(job: AttachmentJob) -> AbstractContextManager[Guest | None]:
    return locked_guest(job.service, job.current().server_id or "")
