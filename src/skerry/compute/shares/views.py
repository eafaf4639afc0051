"""Share attachments as JSON."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.tables import Server, ShareAttachment
from skerry.core.fields import Json
from skerry.share.tables import EXPORT_LOCATIONS, SHARES


def share_summary(server: Server, attachment: ShareAttachment) -> Json:
    status = "active" if server.runs or server.state == "paused" else "inactive"
    return {"share_id": attachment.share_id, "tag": attachment.tag, "status": status}


def share_view(call: ComputeCall, server: Server, attachment: ShareAttachment) -> Json:
    instance_id = SHARES.get(call.tx, attachment.share_id).instance_id
    export = EXPORT_LOCATIONS.first(call.tx, instance_id=instance_id, preferred=True)
    details = {"uuid": attachment.id, "export_location": export.path if export else ""}
    return share_summary(server, attachment) | call.for_admin(details)
