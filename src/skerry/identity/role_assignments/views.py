"""How role assignments are shown."""

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, scope_view, with_domain
from skerry.identity.tables import USERS, Assignment


def assignment_view(call: IdentityCall, held: Assignment) -> Json:
    user = with_domain(call, USERS.get(call.tx, held.user_id))
    return {"user": user, "scope": scope_view(call, held.target_id)}
