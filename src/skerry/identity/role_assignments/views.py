"""How role assignments are shown."""

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, brief_view, scope_view, with_domain
from skerry.identity.tables import GROUPS, PROJECTS, SYSTEM, USERS, Assignment, Role


def assignment_view(call: IdentityCall, held: Assignment, role: Role, user_id: str | None) -> Json:
    """Show that a user, or else the assignment's group, has a role because of an assignment."""
    tx, scope = call.tx, scope_view(call, held.target_id)
    target = SYSTEM if held.target_id == SYSTEM else f"{next(iter(scope))}s/{held.target_id}"
    holder = f"groups/{held.group_id}" if held.group_id else f"users/{held.user_id}"
    links = {"assignment": f"{call.root}/v3/{target}/{holder}/roles/{held.role_id}"}
    view: Json = {"scope": scope, "role": brief_view(role), "links": links}
    if role.domain_id:
        view["role"]["domain"] = brief_view(PROJECTS.get(tx, role.domain_id))
    if user_id is None:
        return view | {"group": with_domain(call, GROUPS.get(tx, held.group_id or ""))}
    if held.group_id:
        links["membership"] = f"{call.root}/v3/{holder}/users/{user_id}"
    return view | {"user": with_domain(call, USERS.get(tx, user_id))}
