"""Serving a volume to an external consumer over iSCSI or NBD."""

from functools import partial

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.operations import operation, step
from skerry.volume.attachments.connection_info import find_free_ports, plan_connection
from skerry.volume.disks import locate_volume_of
from skerry.volume.drivers.protocol import Connection
from skerry.volume.jobs import AttachmentJob
from skerry.volume.quiesce import wait_until_openable
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENT_LIFECYCLE,
    ATTACHMENTS,
    VOLUMES,
    Attachment,
    Volume,
    refresh_volume_status,
)
from skerry.volume.types.encryption import control_location_of, require_unencrypted
from skerry.volume.types.qos_specs import io_limits_of

_ONLY_FOR_GUESTS = (
    "only this cloud's servers get its key. Another consumer needs a type whose 'control_location' "
    "is back-end, on a back end that serves NBD"
)


class Connector(Struct):
    connector: Json


def connect_attachment(
    ctx: Context[VolumeService], attachment: Attachment, connector: Json
) -> Attachment:
    """Choose the connection's details, and start to open it. Follow it with `reply_when_done`."""
    volume = VOLUMES.get(ctx.tx, attachment.volume_id)
    if volume.operation_id:
        raise Invalid(f"Volume {volume.id} is {volume.status}, so it cannot be connected to now.")
    connection = attachment.connection or _new_connection(ctx, volume, attachment)._asdict()
    attachment = ctx.service.engine.start(
        ctx.tx,
        reconnect_attachment_operation if attachment.connection else connect_attachment_operation,
        attachment,
        connector=connector,
        connection=connection,
        port=connection["port"],
        host_name=_connector_text(connector, "host") or attachment.host_name,
        device=_connector_text(connector, "mountpoint") or attachment.device,
    )
    refresh_volume_status(ctx.tx, volume.id)
    return attachment


def _new_connection(
    ctx: Context[VolumeService], volume: Volume, attachment: Attachment
) -> Connection:
    assert volume.pool, "only a volume that is in a pool can be reserved"
    # A shared back end can move to another node, and the connection's daemon could not follow it.
    if ctx.service.pools.backend(volume.pool).is_shared:
        raise Invalid(f"Volume {volume.id} is on a shared back end, which serves only guests.")
    settings = ctx.service.settings_of(volume.pool)
    protocol, address = settings.target_protocol, settings.target_address
    if protocol != "nbd" or control_location_of(ctx.tx, volume) != "back-end":
        require_unencrypted(volume, _ONLY_FOR_GUESTS)
    ports = ctx.outside(partial(find_free_ports, ctx.service, volume, protocol, address))
    connection = plan_connection(ctx.service, ctx.tx, volume, attachment, protocol, address, ports)
    return connection._replace(
        limits=io_limits_of(ctx.tx, volume), decrypts=volume.encryption_key is not None
    )


def _connector_text(connector: Json, key: str) -> str | None:
    value = connector.get(key)
    if value is not None and not (isinstance(value, str) and len(value) <= 255):
        raise Invalid(f"The connector's '{key}' must be text of at most 255 characters.")
    return value


@step
def open_connection(job: AttachmentJob) -> None:
    with job.read() as (tx, attachment):
        location = locate_volume_of(job.service, tx, attachment)
    wait_until_openable(job.service, attachment.volume_id)
    location.driver.open_connection(location.disk, Connection(**attachment.connection))
    with job.write() as (tx, attachment):
        status = "attached" if attachment.attached_at else "attaching"
        ATTACHMENT_LIFECYCLE.settle(tx, attachment, status)
        refresh_volume_status(tx, attachment.volume_id)


@step
def close_connection(job: AttachmentJob) -> None:
    """Stop the daemon, and only then let another attachment have its port."""
    with job.read() as (tx, attachment):
        location = locate_volume_of(job.service, tx, attachment)
    location.driver.close_connection(attachment.id)
    with job.write() as (tx, attachment):
        ATTACHMENTS.update(tx, attachment, connection={}, port=None)


@operation(
    "volume.connect.v1",
    ATTACHMENT_LIFECYCLE,
    during="attaching",
    failed="error_attaching",
    undo=close_connection,
)
def connect_attachment_operation(job: AttachmentJob) -> None:
    open_connection(job)


@operation(
    "volume.reconnect.v1", ATTACHMENT_LIFECYCLE, during="attaching", failed="error_attaching"
)
def reconnect_attachment_operation(job: AttachmentJob) -> None:
    """Connect again. There is no undo, because the connection belongs to an earlier request."""
    open_connection(job)


def restore_connection(
    service: VolumeService, attachment_id: str, *, restart: bool = False
) -> None:
    """Start the daemon of a connection that should be open, if it is not running.

    With `restart`, a running one is stopped first. Its consumer then reconnects by itself.
    """
    with service.engine.locks.hold(attachment_id):
        with service.db.read() as tx:
            attachment = ATTACHMENTS.find(tx, attachment_id)
            if attachment is None or attachment.in_doubt or not attachment.connection:
                return
            location = locate_volume_of(service, tx, attachment)
        if restart:
            location.driver.close_connection(attachment.id)
        location.driver.open_connection(location.disk, Connection(**attachment.connection))
