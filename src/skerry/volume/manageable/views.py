"""An unmanaged disk as JSON."""

from skerry.core.fields import Json
from skerry.volume.api_common import VolumeCall, wants_detail


def disk(call: VolumeCall, name: str, size: int, reason_not_safe: str | None) -> Json:
    view = {"reference": {"source-name": name}, "size": size, "safe_to_manage": not reason_not_safe}
    if not wants_detail(call):
        return view
    return view | {"reason_not_safe": reason_not_safe, "cinder_id": None, "extra_info": None}
