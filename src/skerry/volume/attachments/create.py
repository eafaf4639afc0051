"""Creating an attachment for an external consumer, and completing it."""

import uuid
from typing import Annotated, Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.microversions import versioned
from skerry.volume import microversions as mv
from skerry.volume.attachments.connect import connect_attachment
from skerry.volume.attachments.records import complete_attachment, reserve_volume
from skerry.volume.service import VolumeService
from skerry.volume.tables import Attachment, get_changeable_volume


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


def complete_external_attachment(tx: Transaction, attachment: Attachment) -> None:
    """Take the consumer's word that it has attached the volume."""
    if attachment.in_doubt:
        raise Invalid(f"Attachment {attachment.id} is {attachment.status}.")
    complete_attachment(tx, attachment.id)
