"""Volume attachments as JSON."""

from skerry.compute.api_common import ComputeCall
from skerry.core.fields import Json
from skerry.volume.tables import Attachment


def attachment_view(call: ComputeCall, attachment: Attachment) -> Json:
    return {
        "id": attachment.volume_id,
        "volumeId": attachment.volume_id,
        "serverId": attachment.server_id,
        "device": attachment.device,
    }
