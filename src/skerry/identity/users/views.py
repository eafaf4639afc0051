"""How users are shown."""

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, named_view
from skerry.identity.tables import User


def user_view(call: IdentityCall, record: User) -> Json:
    return {
        **record.extra,
        **named_view(call, "users", record),
        "domain_id": record.domain_id,
        "enabled": record.enabled,
        "default_project_id": record.default_project_id,
        "password_expires_at": None,
    }
