"""How application credentials are shown."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.identity.access_rules.records import rules_of
from skerry.identity.access_rules.views import rule_view
from skerry.identity.api_common import IdentityCall, named_view
from skerry.identity.roles.views import roles_named
from skerry.identity.tables import Credential


def credential_view(call: IdentityCall, record: Credential) -> Json:
    return named_view(call, f"users/{record.user_id}/application_credentials", record) | {
        "user_id": record.user_id,
        "project_id": record.project_id,
        "roles": roles_named(call, record.roles),
        "unrestricted": record.unrestricted,
        "access_rules": list(map(rule_view, rules_of(call.tx, record))),
        "expires_at": record.expires_at and to_microsecond(record.expires_at),
    }
