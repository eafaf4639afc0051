"""How a token is shown."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.identity.access_rules.records import rules_of
from skerry.identity.access_rules.views import rule_view
from skerry.identity.api_common import IdentityCall, brief_view, scope_view, with_domain
from skerry.identity.catalog.views import catalog_view
from skerry.identity.roles.views import roles_named
from skerry.identity.tables import CREDENTIALS, USERS, Token


def token_view(call: IdentityCall, record: Token) -> Json:
    owner = with_domain(call, USERS.get(call.tx, record.user_id))
    view: Json = {
        "methods": record.methods,
        "user": owner | {"password_expires_at": None},
        "audit_ids": [record.id[:22]],
        "issued_at": to_microsecond(record.created_at) + "Z",
        "expires_at": to_microsecond(record.expires_at) + "Z",
    }
    if record.credential_id:
        used = CREDENTIALS.get(call.tx, record.credential_id)
        view["application_credential"] = brief_view(used) | {"restricted": not used.unrestricted}
        if rules := rules_of(call.tx, used):
            view["application_credential"]["access_rules"] = list(map(rule_view, rules))
    if record.target_id is None:
        return view
    return view | {
        **scope_view(call, record.target_id),
        **({"is_domain": False} if record.scope == "project" else {}),
        "roles": roles_named(call, record.roles),
        **(
            {}
            if call.query.text("nocatalog") is not None
            else {
                "catalog": catalog_view(
                    call, record.target_id if record.scope == "project" else None
                )
            }
        ),
    }
