"""An attachment as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume.api_common import VolumeCall
from skerry.volume.attachments.connection_info import connection_infos
from skerry.volume.tables import Attachment


def summary(attachment: Attachment) -> Json:
    return {
        "id": attachment.id,
        "status": attachment.status,
        "instance": attachment.server_id,
        "volume_id": attachment.volume_id,
    }


def detail(call: VolumeCall, attachment: Attachment) -> Json:
    return details(call, [attachment])[0]


def details(call: VolumeCall, attachments: Sequence[Attachment]) -> list[Json]:
    shown = connection_infos(call, [each for each in attachments if call.secret(each.connection)])
    return [
        {
            **summary(each),
            "attach_mode": "ro" if each.read_only else "rw",
            "attached_at": to_microsecond(each.attached_at) if each.attached_at else "",
            "detached_at": "",
            "connection_info": shown.get(each.id, {}),
        }
        for each in attachments
    ]
