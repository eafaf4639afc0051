"""Cinder's older way to attach, in which each action names the volume and not an attachment."""

import uuid
from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Text
from skerry.volume import attachments, connections
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    LIFECYCLE,
    VOLUMES,
    Attachment,
    changeable,
    follow_attachments,
    resting_status,
)


class Attach(Struct):
    instance_uuid: uuid.UUID | None = None
    host_name: Text | None = None
    mountpoint: Text | None = None
    mode: Literal["rw", "ro"] | None = None


def reserve(ctx: Context[VolumeService], volume_id: str) -> Attachment:
    reserved = connections.create(ctx, connections.NewAttachment(volume_id))
    attachment = ATTACHMENTS.update(ctx.tx, reserved, status="attaching")
    follow_attachments(ctx.tx, volume_id)
    return attachment


def unreserve(ctx: Context[VolumeService], volume_id: str) -> None:
    if pending := _pending(ctx, volume_id):
        _end(ctx, pending)


def initialize(ctx: Context[VolumeService], volume_id: str, connector: Json) -> Attachment:
    """Connect the attachment that this host has, or else the one that is being made."""
    known = _of_host(ctx, volume_id, connector) or _pending(ctx, volume_id)
    unconnected = next((each for each in _external(ctx, volume_id) if not each.connection), None)
    return connections.connect(ctx, known or unconnected or reserve(ctx, volume_id), connector)


def terminate(ctx: Context[VolumeService], volume_id: str, connector: Json | None) -> None:
    """The attachment goes with its connection, so the `os-detach` that follows finds none."""
    if connector:
        ended = [found] if (found := _of_host(ctx, volume_id, connector)) else []
    else:
        ended = [each for each in _external(ctx, volume_id) if each.connection]
    for attachment in ended:
        _end(ctx, attachment)


def attach(ctx: Context[VolumeService], volume_id: str, request: Attach) -> None:
    attachment = _pending(ctx, volume_id) or reserve(ctx, volume_id)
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
    connections.complete(ctx, attachment)


def begin_detaching(ctx: Context[VolumeService], volume_id: str) -> None:
    found = _named(ctx, volume_id, None)
    if not found or found[0].status != "attached":
        raise Invalid(f"Volume {volume_id} must be in-use to begin detaching.")
    attachments.begin_detaching(ctx.tx, found[0].id)


def roll_detaching(ctx: Context[VolumeService], volume_id: str) -> None:
    for attachment in _external(ctx, volume_id):
        if attachment.status == "detaching":
            connections.complete(ctx, attachment)


def detach(ctx: Context[VolumeService], volume_id: str, attachment_id: str | None) -> None:
    for attachment in _named(ctx, volume_id, attachment_id):
        _end(ctx, attachment)


def force_detach(ctx: Context[VolumeService], volume_id: str, attachment_id: str | None) -> None:
    """End one attachment or all, and take the volume out of an error that it was reset to."""
    volume = changeable(ctx, volume_id)
    ids = [each.id for each in ATTACHMENTS.all(ctx.tx, volume_id=volume.id)]
    if ids and volume.status == "error":
        LIFECYCLE.reset(ctx.tx, volume, resting_status(ctx.tx, volume))
    for each in ids:
        if attachment_id in (None, each):
            _end(ctx, connections.get_external(ctx, each))


def _end(ctx: Context[VolumeService], attachment: Attachment) -> None:
    connections.delete(ctx, attachment)
    connections.reply_when_done(ctx, attachment.id)


def _external(ctx: Context[VolumeService], volume_id: str) -> list[Attachment]:
    return ATTACHMENTS.all(ctx.tx, volume_id=ctx.owned(VOLUMES, volume_id).id, external=True)


def _pending(ctx: Context[VolumeService], volume_id: str) -> Attachment | None:
    waiting = (each for each in _external(ctx, volume_id) if each.attached_at is None)
    return next((each for each in waiting if each.server_id is None), None)


def _of_host(ctx: Context[VolumeService], volume_id: str, connector: Json) -> Attachment | None:
    def identity(each: Json) -> tuple[object, object]:
        return each.get("host"), each.get("initiator")

    connected = (each for each in _external(ctx, volume_id) if each.connection)
    return next((a for a in connected if identity(a.connector) == identity(connector)), None)


def _named(ctx: Context[VolumeService], volume_id: str, wanted: str | None) -> list[Attachment]:
    """Return the attachment with this id, or the only one. There may be none."""
    found = ATTACHMENTS.all(ctx.tx, volume_id=ctx.owned(VOLUMES, volume_id).id)
    found = [each for each in found if wanted in (None, each.id)]
    if len(found) > 1:
        raise Invalid(f"Volume {volume_id} has several attachments, so give an 'attachment_id'.")
    return [connections.get_external(ctx, each.id) for each in found]
