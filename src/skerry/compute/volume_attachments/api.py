"""The routes of a server's /os-volume_attachments."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.volume_attachments.attach import NewAttachment, attach_volume
from skerry.compute.volume_attachments.detach import detach_volume
from skerry.compute.volume_attachments.lookup import get_attachment, list_attachments
from skerry.compute.volume_attachments.update import AttachmentChanges, update_attachment
from skerry.compute.volume_attachments.views import attachment_view, new_attachment_view
from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_ALL, _ONE = f"{SERVER}/os-volume_attachments", SERVER + "/os-volume_attachments/{volume_id}"


@routes.get(_ALL, allow=READER, only=KnownParameters(mv.STRICT_REQUESTS, ["limit", "offset"]))
def index(call: ComputeCall, server_id: str) -> Json:
    found = list_attachments(call, server_id)[call.query.number("offset") :]
    page = found[: call.query.number("limit") or None]
    return {"volumeAttachments": [attachment_view(call, each) for each in page]}


@routes.post(_ALL, allow=MEMBER, envelope="volumeAttachment")
def attach(call: ComputeCall, server_id: str, body: NewAttachment) -> Reply:
    attachment = attach_volume(call, server_id, body)
    if call.at_least(mv.ASYNC_VOLUME_ATTACH):
        return Reply(status=202)
    return Reply({"volumeAttachment": new_attachment_view(call, attachment)})


@routes.get(_ONE, allow=READER)
def show(call: ComputeCall, server_id: str, volume_id: str) -> Json:
    return {"volumeAttachment": attachment_view(call, get_attachment(call, server_id, volume_id))}


@routes.put(_ONE, allow=MEMBER, envelope="volumeAttachment", status=202)
def update(call: ComputeCall, server_id: str, volume_id: str, body: AttachmentChanges) -> None:
    update_attachment(call, server_id, volume_id, body)


@routes.delete(_ONE, allow=MEMBER, status=202)
def detach(call: ComputeCall, server_id: str, volume_id: str) -> None:
    detach_volume(call, server_id, volume_id)
