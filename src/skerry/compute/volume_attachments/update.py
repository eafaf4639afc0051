"""Changing an attachment's `delete_on_termination`, and refusing to swap its volume."""

from typing import Annotated

from msgspec import UNSET, UnsetType, field

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.volume_attachments.lookup import get_attachment
from skerry.core.errors import Conflict, Invalid
from skerry.http.microversions import versioned
from skerry.http.policy import SERVICE
from skerry.volume.tables import ATTACHMENTS

_Repeated = Annotated[str | UnsetType | None, versioned(since=mv.UPDATE_ATTACHMENT)]


class AttachmentChanges(Body):
    volume_id: str = field(name="volumeId")
    delete_on_termination: Annotated[bool | UnsetType, versioned(since=mv.UPDATE_ATTACHMENT)] = (
        UNSET
    )
    id: _Repeated = UNSET
    server_id: _Repeated = field(name="serverId", default=UNSET)
    device: _Repeated = UNSET
    tag: _Repeated = UNSET


def update_attachment(
    call: ComputeCall, server_id: str, volume_id: str, changes: AttachmentChanges
) -> None:
    attachment = get_attachment(call, server_id, volume_id)
    if changes.volume_id != volume_id or not call.at_least(mv.UPDATE_ATTACHMENT):
        # Nova keeps this call for Cinder's migrations. Skerry's have the guest copy the disk.
        SERVICE.require(call.caller)
        if ATTACHMENTS.count(call.tx, volume_id=volume_id, read_only=False) > 1:
            raise Invalid(f"Volume {volume_id} has several writers, so it cannot be swapped.")
        raise Conflict(
            f"Volume {volume_id} cannot be swapped: only the volume service does that, "
            "when it migrates a volume that is in use."
        )
    for name, asked, present in (
        ("id", changes.id, volume_id),
        ("serverId", changes.server_id, attachment.server_id),
        ("device", changes.device, attachment.device),
        ("tag", changes.tag, attachment.tag),
    ):
        if asked not in (UNSET, present):
            raise Invalid(f"An attachment's '{name}' cannot be changed.")
    if changes.delete_on_termination is not UNSET:
        ATTACHMENTS.update(call.tx, attachment, delete_on_termination=changes.delete_on_termination)
