"""Volume attachments as JSON."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.core.fields import Json
from skerry.volume.tables import Attachment


def attachment_view(call: ComputeCall, attachment: Attachment) -> Json:
    """One row is both Cinder's attachment and Nova's block device mapping, so they share an id."""
    ids: Json = {"attachment_id": attachment.id, "bdm_uuid": attachment.id}
    earlier = {"id": attachment.volume_id}
    return _fields(call, attachment) | (ids if call.at_least(mv.ATTACHMENT_IDS) else earlier)


def new_attachment_view(call: ComputeCall, attachment: Attachment) -> Json:
    return _fields(call, attachment) | {"id": attachment.volume_id}


def _fields(call: ComputeCall, attachment: Attachment) -> Json:
    return {
        "volumeId": attachment.volume_id,
        "serverId": attachment.server_id,
        "device": attachment.device,
        **call.versioned(since=mv.SHOW_DEVICE_TAGS, tag=attachment.tag),
        **call.versioned(
            since=mv.ATTACHMENT_DELETE_ON_TERMINATION,
            delete_on_termination=attachment.delete_on_termination,
        ),
    }
