"""Resource locks as JSON."""

from skerry.core.fields import Json
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.tables import ResourceLock


def lock_view(call: ShareCall, lock: ResourceLock) -> Json:
    return {
        "id": lock.id,
        "user_id": lock.user_id,
        "project_id": lock.project_id,
        "lock_context": lock.context,
        "resource_type": lock.resource_type,
        "resource_id": lock.resource_id,
        "resource_action": lock.action,
        "lock_reason": lock.reason,
        "links": call.links("resource-locks", lock.id),
        **timestamps(lock),
    }
