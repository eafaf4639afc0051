"""Creating an attachment, which reserves its volume, and completing an external consumer's."""

import uuid
from typing import Annotated, Literal

from msgspec import Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.microversions import versioned
from skerry.volume import microversions as mv
from skerry.volume.attachments.connect import connect_attachment
from skerry.volume.attachments.statuses import complete_attachment
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    USABLE_STATUSES,
    Attachment,
    Volume,
    get_changeable_volume,
    refresh_volume_status,
)


class NewAttachment(Struct):
    volume_uuid: str
    instance_uuid: uuid.UUID | None = None
    connector: Json | None = None
    mode: Annotated[Literal["rw", "ro", "null"] | None, versioned(since=mv.ATTACHMENT_MODE)] = None


def create_attachment(ctx: Context[VolumeService], new: NewAttachment) -> Attachment:
    """Reserve a volume. If the request has a connector, also start to connect."""
    volume = get_changeable_volume(ctx, new.volume_uuid)
    attachment = Attachment(
        volume_id=volume.id,
        server_id=str(new.instance_uuid) if new.instance_uuid else None,
        device=None,
        read_only=new.mode == "ro",
        external=True,
    )
    attachment = reserve_volume(ctx.tx, volume, attachment)
    return connect_attachment(ctx, attachment, new.connector) if new.connector else attachment


def reserve_volume(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Store a new attachment. Only a multiattach volume may have more than one."""
    if volume.role:
        raise Invalid(f"Volume {volume.id} is the {volume.role} {volume.image_id}.")
    others = ATTACHMENTS.all(tx, volume_id=volume.id)
    if volume.status not in USABLE_STATUSES or (others and not volume.multiattach):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    if attachment.server_id and any(each.server_id == attachment.server_id for each in others):
        raise Invalid(f"Volume {volume.id} is already attached to {attachment.server_id}.")
    return reserve_new_volume(tx, volume, attachment)


def reserve_new_volume(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Reserve a volume in the transaction that creates it, so that nobody else can take it."""
    read_only = attachment.read_only or bool(volume.read_only)
    attachment = structs.replace(attachment, project_id=volume.project_id, read_only=read_only)
    attachment = ATTACHMENTS.insert(tx, attachment)
    events.emit(tx, "volume.attach.start", refresh_volume_status(tx, volume.id))
    return attachment


def complete_external_attachment(tx: Transaction, attachment: Attachment) -> None:
    """Take the consumer's word that it has attached the volume."""
    if attachment.in_doubt:
        raise Invalid(f"Attachment {attachment.id} is {attachment.status}.")
    complete_attachment(tx, attachment.id)
