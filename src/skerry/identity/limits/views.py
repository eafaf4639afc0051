"""How limits are shown."""

from skerry.core.fields import Json
from skerry.core.quota import DEFAULTS, Override
from skerry.identity.api_common import IdentityCall, self_link
from skerry.identity.limits.records import limited_service_id
from skerry.identity.service import REGION


def limit_view(call: IdentityCall, limit: Override) -> Json:
    view = {
        "id": limit.id,
        "service_id": limited_service_id(call),
        "region_id": REGION,
        "resource_name": limit.resource.partition(".")[2],
        "description": limit.description,
    }
    if limit.scope == DEFAULTS:
        return (
            view | {"default_limit": limit.value} | self_link(call, f"registered_limits/{limit.id}")
        )
    own = {"project_id": limit.scope.partition(":")[2], "domain_id": None}
    return view | own | {"resource_limit": limit.value} | self_link(call, f"limits/{limit.id}")
