"""An attachment as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume.api_common import VolumeCall
from skerry.volume.attachments.connection_info import connection_info
from skerry.volume.tables import Attachment


def summary(attachment: Attachment) -> Json:
    return {
        "id": attachment.id,
        "status": attachment.status,
        "instance": attachment.server_id,
        "volume_id": attachment.volume_id,
    }


def detail(call: VolumeCall, attachment: Attachment) -> Json:
    shows_connection = call.secret(attachment.connection)
    return summary(attachment) | {
        "attach_mode": "ro" if attachment.read_only else "rw",
        "attached_at": to_microsecond(attachment.attached_at) if attachment.attached_at else "",
        "detached_at": "",
        "connection_info": connection_info(call, attachment) if shows_connection else {},
    }
