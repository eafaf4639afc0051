from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.volume import connections
from skerry.volume import microversions as mv
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.drivers.protocol import ISCSI_LUN
from skerry.volume.located import connection_of
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, qos_of

routes = Routes("/v3")

_SINCE, _ATTACHMENT = mv.V3_27, "/attachments/{attachment_id}"
LISTING = common.listing(
    ATTACHMENTS,
    ["volume_id", "status", "project_id"],
    aliases={"instance_id": "server_id", "attach_status": "status"},
)


class Connector(Struct):
    connector: Json


@routes.get("/attachments", since=_SINCE, allow=READER)
@routes.get("/attachments/detail", since=_SINCE, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detail = LISTING.page(call, call.scope(ATTACHMENTS)), common.in_detail(call)
    views = [_view(call, each) if detail else _summary(each) for each in page.rows]
    return page.reply(call, "attachments", views)


@routes.post("/attachments", since=_SINCE, allow=MEMBER, envelope="attachment")
def create(call: VolumeCall, body: connections.NewAttachment) -> Json:
    return _when_done(call, connections.create(call, body))


@routes.get(_ATTACHMENT, since=_SINCE, allow=READER)
def show(call: VolumeCall, attachment_id: str) -> Json:
    return {"attachment": _view(call, call.owned(ATTACHMENTS, attachment_id))}


@routes.put(_ATTACHMENT, since=_SINCE, allow=MEMBER, envelope="attachment")
def update(call: VolumeCall, attachment_id: str, body: Connector) -> Json:
    attachment = connections.get_external(call, attachment_id)
    return _when_done(call, connections.connect(call, attachment, body.connector))


@routes.action(_ATTACHMENT, "os-complete", since=mv.V3_44, allow=MEMBER, status=204)
def complete(call: VolumeCall, attachment_id: str) -> None:
    connections.complete(call, connections.get_external(call, attachment_id))


@routes.delete(_ATTACHMENT, since=_SINCE, allow=MEMBER)
def delete(call: VolumeCall, attachment_id: str) -> Json:
    connections.delete(call, ended := connections.get_external(call, attachment_id))
    connections.reply_when_done(call, ended.id)
    others = ATTACHMENTS.all(call.tx, ATTACHMENTS.c.id != ended.id, volume_id=ended.volume_id)
    return {"attachments": list(map(_summary, others))}


def _when_done(call: VolumeCall, attachment: Attachment) -> Json:
    connections.reply_when_done(call, attachment.id)
    return {"attachment": _view(call, attachment)}


def _summary(attachment: Attachment) -> Json:
    return {
        "id": attachment.id,
        "status": attachment.status,
        "instance": attachment.server_id,
        "volume_id": attachment.volume_id,
    }


def _view(call: VolumeCall, attachment: Attachment) -> Json:
    is_shown = call.secret(attachment.connection)
    return _summary(attachment) | {
        "attach_mode": "ro" if attachment.read_only else "rw",
        "attached_at": to_microsecond(attachment.attached_at) if attachment.attached_at else "",
        "detached_at": "",
        "connection_info": connection_info(call, attachment) if is_shown else {},
    }


def connection_info(call: VolumeCall, attachment: Attachment) -> Json:
    connection = connection_of(attachment)
    qos = qos_of(call.tx, VOLUMES.get(call.tx, attachment.volume_id).type_id)
    by_protocol: Json = {
        "iscsi": {
            "target_discovered": False,
            "target_portal": connection.portal,
            "target_iqn": connection.name,
            "target_lun": ISCSI_LUN,
            "auth_method": "CHAP",
            "auth_username": connection.username,
            "auth_password": connection.password,
        },
        "nbd": {
            "host": connection.address,
            "port": connection.port,
            "export_name": connection.name,
            "uri": f"nbd://{connection.portal}/{connection.name}",
        },
    }
    return {
        "driver_volume_type": connection.protocol,
        **by_protocol[connection.protocol],
        "attachment_id": attachment.id,
        "volume_id": attachment.volume_id,
        "access_mode": "ro" if connection.read_only else "rw",
        "qos_specs": qos.specs if qos and qos.consumer != "back-end" else None,
        "encrypted": False,
        "discard": True,
    }
