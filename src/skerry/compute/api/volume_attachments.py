from skerry.compute import volume_attachments
from skerry.compute.api.common import SERVER, ComputeCall
from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.volume.tables import Attachment

routes = Routes("/v2.1")

_ALL, _ONE = f"{SERVER}/os-volume_attachments", SERVER + "/os-volume_attachments/{volume_id}"


@routes.get(_ALL, allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    return {"volumeAttachments": [_view(each) for each in volume_attachments.of(call, server_id)]}


@routes.post(_ALL, allow=MEMBER, envelope="volumeAttachment")
def attach(call: ComputeCall, server_id: str, body: volume_attachments.NewAttachment) -> Json:
    return {"volumeAttachment": _view(volume_attachments.attach(call, server_id, body))}


@routes.get(_ONE, allow=READER)
def show(call: ComputeCall, server_id: str, volume_id: str) -> Json:
    return {"volumeAttachment": _view(volume_attachments.get(call, server_id, volume_id))}


@routes.delete(_ONE, allow=MEMBER, status=202)
def detach(call: ComputeCall, server_id: str, volume_id: str) -> None:
    volume_attachments.detach(call, server_id, volume_id)


def _view(attachment: Attachment) -> Json:
    return {
        "id": attachment.volume_id,
        "volumeId": attachment.volume_id,
        "serverId": attachment.server_id,
        "device": attachment.device,
    }
