"""The volume actions that attached a volume before attachments had routes of their own."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN, MEMBER
from skerry.http.routes import Routes
from skerry.volume.api_common import VOLUME_PATH, VolumeCall
from skerry.volume.attachments.connect import Connector
from skerry.volume.attachments.connection_info import connection_info
from skerry.volume.attachments.legacy import (
    Attach,
    Detach,
    attach_volume,
    begin_detaching_volume,
    detach_volume,
    force_detach_volume,
    initialize_connection,
    reserve_for_attach,
    roll_back_detaching,
    terminate_connection,
    unreserve_volume,
)
from skerry.volume.attachments.wait import reply_when_done

routes = Routes("/v3")


@routes.action(VOLUME_PATH, "os-reserve", allow=MEMBER)
def reserve(call: VolumeCall, volume_id: str) -> None:
    reserve_for_attach(call, volume_id)


@routes.action(VOLUME_PATH, "os-unreserve", allow=MEMBER)
def unreserve(call: VolumeCall, volume_id: str) -> None:
    unreserve_volume(call, volume_id)


@routes.action(VOLUME_PATH, "os-initialize_connection", allow=MEMBER, status=200)
def initialize(call: VolumeCall, volume_id: str, body: Connector) -> Json:
    attachment = initialize_connection(call, volume_id, body.connector)
    reply_when_done(call, attachment.id)
    info = connection_info(call, attachment)
    return {"connection_info": {"driver_volume_type": info["driver_volume_type"], "data": info}}


@routes.action(VOLUME_PATH, "os-terminate_connection", allow=MEMBER)
def terminate(call: VolumeCall, volume_id: str, body: Detach) -> None:
    terminate_connection(call, volume_id, body.connector)


@routes.action(VOLUME_PATH, "os-attach", allow=MEMBER)
def attach(call: VolumeCall, volume_id: str, body: Attach) -> None:
    attach_volume(call, volume_id, body)


@routes.action(VOLUME_PATH, "os-begin_detaching", allow=MEMBER)
def begin_detaching(call: VolumeCall, volume_id: str) -> None:
    begin_detaching_volume(call, volume_id)


@routes.action(VOLUME_PATH, "os-roll_detaching", allow=MEMBER)
def roll_detaching(call: VolumeCall, volume_id: str) -> None:
    roll_back_detaching(call, volume_id)


@routes.action(VOLUME_PATH, "os-detach", allow=MEMBER)
def detach(call: VolumeCall, volume_id: str, body: Detach | None) -> None:
    detach_volume(call, volume_id, body.attachment_id if body else None)


@routes.action(VOLUME_PATH, "os-force_detach", allow=ADMIN)
def force_detach(call: VolumeCall, volume_id: str, body: Detach | None) -> None:
    force_detach_volume(call, volume_id, body.attachment_id if body else None)
