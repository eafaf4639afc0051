"""Cinder's older way to attach, in which each action names the volume and not an attachment."""

import uuid
from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Text
from skerry.volume.attachments.connect import connect_attachment
from skerry.volume.attachments.create import (
    NewAttachment,
    complete_external_attachment,
    create_attachment,
)
from skerry.volume.attachments.delete import delete_attachment
from skerry.volume.attachments.lookup import get_external_attachment
from skerry.volume.attachments.statuses import begin_detaching
from skerry.volume.attachments.wait import reply_when_done
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Attachment,
    get_changeable_volume,
    refresh_volume_status,
    status_from_attachments,
)


class Attach(Struct):
    instance_uuid: uuid.UUID | None = None
    host_name: Text | None = None
    mountpoint: Text | None = None
    mode: Literal["rw", "ro"] | None = None


class Detach(Struct):
    attachment_id: str | None = None
    connector: Json | None = None


def reserve_for_attach(ctx: Context[VolumeService], volume_id: str) -> Attachment:
    reserved = create_attachment(ctx, NewAttachment(volume_id))
    attachment = ATTACHMENTS.update(ctx.tx, reserved, status="attaching")
    refresh_volume_status(ctx.tx, volume_id)
    return attachment


def unreserve_volume(ctx: Context[VolumeService], volume_id: str) -> None:
    if pending := _find_pending(ctx, volume_id):
        _delete_and_wait(ctx, pending)


def initialize_connection(
    ctx: Context[VolumeService], volume_id: str, connector: Json
) -> Attachment:
    """Connect the attachment that this host has, or else one that is still being made."""
    attachment = (
        _find_by_connector(ctx, volume_id, connector)
        or _find_pending(ctx, volume_id)
        or next((each for each in _list_external(ctx, volume_id) if not each.connection), None)
        or reserve_for_attach(ctx, volume_id)
    )
    return connect_attachment(ctx, attachment, connector)


def terminate_connection(
    ctx: Context[VolumeService], volume_id: str, connector: Json | None
) -> None:
    """Delete the attachment with its connection, so the `os-detach` that follows finds none."""
    if connector:
        attachments = [found] if (found := _find_by_connector(ctx, volume_id, connector)) else []
    else:
        attachments = [each for each in _list_external(ctx, volume_id) if each.connection]
    for attachment in attachments:
        _delete_and_wait(ctx, attachment)


def attach_volume(ctx: Context[VolumeService], volume_id: str, request: Attach) -> None:
    attachment = _find_pending(ctx, volume_id) or reserve_for_attach(ctx, volume_id)
    if not (request.instance_uuid or request.host_name):
        raise Invalid("An attachment needs an 'instance_uuid' or a 'host_name'.")
    read_only = attachment.read_only or request.mode == "ro"
    if attachment.connection and read_only != attachment.read_only:
        raise Invalid("The connection is already open for writing, so 'mode' must be rw.")
    attachment = ATTACHMENTS.update(
        ctx.tx,
        attachment,
        server_id=str(request.instance_uuid) if request.instance_uuid else None,
        host_name=request.host_name or attachment.host_name,
        device=request.mountpoint,
        read_only=read_only,
    )
    complete_external_attachment(ctx.tx, attachment)


def begin_detaching_volume(ctx: Context[VolumeService], volume_id: str) -> None:
    attachment = _find_one(ctx, volume_id, None)
    if attachment is None or attachment.status != "attached":
        raise Invalid(f"Volume {volume_id} must be in-use to begin detaching.")
    begin_detaching(ctx.tx, attachment.id)


def roll_back_detaching(ctx: Context[VolumeService], volume_id: str) -> None:
    for attachment in _list_external(ctx, volume_id):
        if attachment.status == "detaching":
            complete_external_attachment(ctx.tx, attachment)


def detach_volume(ctx: Context[VolumeService], volume_id: str, attachment_id: str | None) -> None:
    if attachment := _find_one(ctx, volume_id, attachment_id):
        _delete_and_wait(ctx, attachment)


def force_detach_volume(
    ctx: Context[VolumeService], volume_id: str, attachment_id: str | None
) -> None:
    """Delete one attachment or all of them, even if the volume has been reset to `error`."""
    volume = get_changeable_volume(ctx, volume_id)
    ids = [each.id for each in ATTACHMENTS.all(ctx.tx, volume_id=volume.id)]
    if ids and volume.status == "error":
        VOLUME_LIFECYCLE.reset(ctx.tx, volume, status_from_attachments(ctx.tx, volume))
    for each in ids:
        if attachment_id in (None, each):
            _delete_and_wait(ctx, get_external_attachment(ctx, each))


def _delete_and_wait(ctx: Context[VolumeService], attachment: Attachment) -> None:
    delete_attachment(ctx, attachment)
    reply_when_done(ctx, attachment.id)


def _list_external(ctx: Context[VolumeService], volume_id: str) -> list[Attachment]:
    return ATTACHMENTS.all(ctx.tx, volume_id=ctx.owned(VOLUMES, volume_id).id, external=True)


def _find_pending(ctx: Context[VolumeService], volume_id: str) -> Attachment | None:
    """Return an attachment that `os-reserve` has made and `os-attach` has not yet completed."""
    incomplete = (each for each in _list_external(ctx, volume_id) if each.attached_at is None)
    return next((each for each in incomplete if each.server_id is None), None)


def _find_by_connector(
    ctx: Context[VolumeService], volume_id: str, connector: Json
) -> Attachment | None:
    def identity(each: Json) -> tuple[object, object]:
        return each.get("host"), each.get("initiator")

    connected = (each for each in _list_external(ctx, volume_id) if each.connection)
    return next((a for a in connected if identity(a.connector) == identity(connector)), None)


def _find_one(
    ctx: Context[VolumeService], volume_id: str, attachment_id: str | None
) -> Attachment | None:
    """Return the volume's attachment with this id, or without an id its only one."""
    found = ATTACHMENTS.all(ctx.tx, volume_id=ctx.owned(VOLUMES, volume_id).id)
    found = [each for each in found if attachment_id in (None, each.id)]
    if len(found) > 1:
        raise Invalid(f"Volume {volume_id} has several attachments, so give an 'attachment_id'.")
    return get_external_attachment(ctx, found[0].id) if found else None
