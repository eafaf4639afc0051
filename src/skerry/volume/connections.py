"""Attachments of consumers outside this cloud, who reach a volume over iSCSI or NBD."""

import uuid
from datetime import timedelta
from functools import partial
from typing import Literal

from msgspec import Struct

from skerry.core import waiting
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, Unavailable
from skerry.core.fields import Json
from skerry.core.waiting import Awaited
from skerry.volume import attachments, operations, ports
from skerry.volume.drivers.protocol import Connection
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    VOLUMES,
    Attachment,
    Volume,
    changeable,
    follow_attachments,
)

_PATIENCE = timedelta(seconds=60)


class NewAttachment(Struct):
    volume_uuid: str
    instance_uuid: uuid.UUID | None = None
    connector: Json | None = None
    mode: Literal["rw", "ro", "null"] | None = None


def create(ctx: Context[VolumeService], new: NewAttachment) -> Attachment:
    """Reserve a volume. Given a connector, also begin to connect."""
    volume = changeable(ctx, new.volume_uuid)
    attachment = Attachment(
        volume_id=volume.id,
        server_id=str(new.instance_uuid) if new.instance_uuid else None,
        device=None,
        read_only=new.mode == "ro",
        external=True,
    )
    attachment = attachments.reserve(ctx.tx, volume, attachment)
    return connect(ctx, attachment, new.connector) if new.connector else attachment


def get_external(ctx: Context[VolumeService], attachment_id: str) -> Attachment:
    attachment = ctx.owned(ATTACHMENTS, attachment_id)
    if not attachment.external:
        raise Conflict(
            f"Server {attachment.server_id} has volume {attachment.volume_id} open. "
            "Detach it through the compute API."
        )
    return attachment


def connect(ctx: Context[VolumeService], attachment: Attachment, connector: Json) -> Attachment:
    """Choose the connection's details, and begin to open it. Follow with `reply_when_done`."""
    volume = VOLUMES.get(ctx.tx, attachment.volume_id)
    if volume.operation_id:
        raise Invalid(f"Volume {volume.id} is {volume.status}, so it cannot be connected to now.")
    connection = attachment.connection or _plan(ctx, volume, attachment)._asdict()
    attachment = ctx.service.engine.start(
        ctx.tx,
        operations.reconnect if attachment.connection else operations.connect,
        attachment,
        connector=connector,
        connection=connection,
        port=connection["port"],
        host_name=_text(connector, "host") or attachment.host_name,
        device=_text(connector, "mountpoint") or attachment.device,
    )
    follow_attachments(ctx.tx, volume.id)
    return attachment


def complete(ctx: Context[VolumeService], attachment: Attachment) -> None:
    if attachment.in_doubt:
        raise Invalid(f"Attachment {attachment.id} is {attachment.status}.")
    attachments.complete(ctx.tx, attachment.id)


def delete(ctx: Context[VolumeService], attachment: Attachment) -> None:
    """Free the volume, once its consumer is cut off. Follow with `reply_when_done`."""
    if attachment.connection or attachment.in_doubt:
        ctx.service.engine.start(ctx.tx, operations.disconnect, attachment)
        follow_attachments(ctx.tx, attachment.volume_id)
    else:
        attachments.release(ctx.service, ctx.tx, attachment.id)


def reply_when_done(ctx: Context[VolumeService], attachment_id: str) -> None:
    """Hold the reply until the operation has ended, as Cinder's clients act on it at once."""
    db, deadline = ctx.service.db, ctx.tx.now + _PATIENCE

    def look() -> Awaited | None:
        with db.read() as tx:
            found = ATTACHMENTS.find(tx, attachment_id)
        if found and found.operation_id:
            if tx.now > deadline:
                raise Unavailable(f"Attachment {found.id} is still {found.status}.")
            return Awaited(f"attachment {found.id}", (found.id,), seconds=1)
        if found and found.in_doubt:
            raise Unavailable(f"Attachment {found.id} is {found.status}. {found.fault}")
        return None

    ctx.tx.follow_ups.append(partial(waiting.wait, look))


def _plan(ctx: Context[VolumeService], volume: Volume, attachment: Attachment) -> Connection:
    assert volume.pool, "only a placed volume can be reserved"
    if ctx.service.pools.backend(volume.pool).is_shared:  # Its daemon could not follow the lease.
        raise Invalid(f"Volume {volume.id} is on a shared back end, which serves only guests.")
    settings = ctx.service.settings_of(volume.pool)
    target = settings.target_protocol, settings.target_address
    free = ctx.outside(partial(ports.free, ctx.service, volume, *target))
    connection = ports.plan(ctx.service, ctx.tx, volume, attachment, *target, free)
    return connection._replace(limits=attachments.limits_of(ctx.tx, volume))


def _text(connector: Json, key: str) -> str | None:
    value = connector.get(key)
    if value is not None and not (isinstance(value, str) and len(value) <= 255):
        raise Invalid(f"The connector's '{key}' must be text of at most 255 characters.")
    return value
