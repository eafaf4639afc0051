"""The routes of attachments."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall, cinder_listing, wants_detail
from skerry.volume.attachments import views
from skerry.volume.attachments.connect import Connector, connect_attachment
from skerry.volume.attachments.create import (
    NewAttachment,
    complete_external_attachment,
    create_attachment,
)
from skerry.volume.attachments.delete import delete_attachment
from skerry.volume.attachments.lookup import get_external_attachment
from skerry.volume.attachments.wait import reply_when_done
from skerry.volume.tables import ATTACHMENTS, Attachment

routes = Routes("/v3")

_PATH = "/attachments/{attachment_id}"
LISTING = cinder_listing(
    ATTACHMENTS,
    ["volume_id", "status", "project_id"],
    aliases={"instance_id": "server_id", "attach_status": "status"},
)


@routes.get("/attachments", since=mv.ATTACHMENTS, allow=READER)
@routes.get("/attachments/detail", since=mv.ATTACHMENTS, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detailed = LISTING.page(call, call.scope(ATTACHMENTS)), wants_detail(call)
    rows = views.details(call, page.rows) if detailed else list(map(views.summary, page.rows))
    return page.reply(call, "attachments", rows)


@routes.post("/attachments", since=mv.ATTACHMENTS, allow=MEMBER, envelope="attachment")
def create(call: VolumeCall, body: NewAttachment) -> Json:
    return _show_when_done(call, create_attachment(call, body))


@routes.get(_PATH, since=mv.ATTACHMENTS, allow=READER)
def show(call: VolumeCall, attachment_id: str) -> Json:
    return {"attachment": views.detail(call, call.owned(ATTACHMENTS, attachment_id))}


@routes.put(_PATH, since=mv.ATTACHMENTS, allow=MEMBER, envelope="attachment")
def update(call: VolumeCall, attachment_id: str, body: Connector) -> Json:
    attachment = get_external_attachment(call, attachment_id)
    return _show_when_done(call, connect_attachment(call, attachment, body.connector))


@routes.action(_PATH, "os-complete", since=mv.COMPLETE_ATTACHMENT, allow=MEMBER, status=204)
def complete(call: VolumeCall, attachment_id: str) -> None:
    complete_external_attachment(call.tx, get_external_attachment(call, attachment_id))


@routes.delete(_PATH, since=mv.ATTACHMENTS, allow=MEMBER)
def delete(call: VolumeCall, attachment_id: str) -> Json:
    delete_attachment(call, deleted := get_external_attachment(call, attachment_id))
    reply_when_done(call, deleted.id)
    others = ATTACHMENTS.all(call.tx, ATTACHMENTS.c.id != deleted.id, volume_id=deleted.volume_id)
    return {"attachments": [views.summary(each) for each in others]}


def _show_when_done(call: VolumeCall, attachment: Attachment) -> Json:
    reply_when_done(call, attachment.id)
    return {"attachment": views.detail(call, attachment)}
