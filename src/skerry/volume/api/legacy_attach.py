"""The actions that attached a volume before attachments had routes of their own."""

from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.routes import ADMIN, MEMBER, Routes
from skerry.volume import connections, legacy_attach
from skerry.volume.api.attachments import Connector, connection_info
from skerry.volume.api.common import VOLUME, VolumeCall

routes = Routes("/v3")


class Detach(Struct):
    attachment_id: str | None = None
    connector: Json | None = None


@routes.action(VOLUME, "os-reserve", allow=MEMBER)
def reserve(call: VolumeCall, volume_id: str) -> None:
    legacy_attach.reserve(call, volume_id)


@routes.action(VOLUME, "os-unreserve", allow=MEMBER)
def unreserve(call: VolumeCall, volume_id: str) -> None:
    legacy_attach.unreserve(call, volume_id)


@routes.action(VOLUME, "os-initialize_connection", allow=MEMBER, status=200)
def initialize(call: VolumeCall, volume_id: str, body: Connector) -> Json:
    attachment = legacy_attach.initialize(call, volume_id, body.connector)
    connections.reply_when_done(call, attachment.id)
    details = connection_info(call, attachment)
    return {
        "connection_info": {"driver_volume_type": details["driver_volume_type"], "data": details}
    }


@routes.action(VOLUME, "os-terminate_connection", allow=MEMBER)
def terminate(call: VolumeCall, volume_id: str, body: Detach) -> None:
    legacy_attach.terminate(call, volume_id, body.connector)


@routes.action(VOLUME, "os-attach", allow=MEMBER)
def attach(call: VolumeCall, volume_id: str, body: legacy_attach.Attach) -> None:
    legacy_attach.attach(call, volume_id, body)


@routes.action(VOLUME, "os-begin_detaching", allow=MEMBER)
def begin_detaching(call: VolumeCall, volume_id: str) -> None:
    legacy_attach.begin_detaching(call, volume_id)


@routes.action(VOLUME, "os-roll_detaching", allow=MEMBER)
def roll_detaching(call: VolumeCall, volume_id: str) -> None:
    legacy_attach.roll_detaching(call, volume_id)


@routes.action(VOLUME, "os-detach", allow=MEMBER)
def detach(call: VolumeCall, volume_id: str, body: Detach | None) -> None:
    legacy_attach.detach(call, volume_id, body.attachment_id if body else None)


@routes.action(VOLUME, "os-force_detach", allow=ADMIN)
def force_detach(call: VolumeCall, volume_id: str, body: Detach | None) -> None:
    legacy_attach.force_detach(call, volume_id, body.attachment_id if body else None)
