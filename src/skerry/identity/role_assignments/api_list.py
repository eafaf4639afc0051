"""The list of all role assignments, as they were made or as they take effect."""

from collections.abc import Iterator

import sqlalchemy as sa

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.listing import Listing
from skerry.http.policy import DOMAIN_READER
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.domain_scope import within_domain
from skerry.identity.held_roles import RoleGraph, reaching
from skerry.identity.projects.records import descendants
from skerry.identity.role_assignments.views import assignment_view
from skerry.identity.tables import ASSIGNMENTS, MEMBERSHIPS, PROJECTS, SYSTEM, Assignment

routes = Routes("/v3")

_LISTING = Listing(
    ASSIGNMENTS,
    [],
    filters={
        "scope.system": lambda _: ASSIGNMENTS.c.target_id == SYSTEM,
        "scope.OS-INHERIT:inherited_to": lambda _: sa.false(),  # No role is inherited.
    },
    aliases={"group.id": "group_id", "scope.domain.id": "target_id"},
    order="created_at:asc",
)


@routes.get("/role_assignments", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    """With `effective`, a group gives way to its members, and a role to those in a token."""
    role_id, effective = call.query.text("role.id"), call.query.flag("effective")
    call.query.flag("include_names")  # They are always there.
    if effective and call.query.text("group.id"):
        raise Invalid("An 'effective' list has no groups, so it cannot be filtered by 'group.id'.")
    page, graph = _LISTING.page(call, *_conditions(call, effective)), RoleGraph(call.tx)
    found = {}
    for held in page.rows:
        roles = graph.effective([held.role_id]) if effective else [graph.by_id[held.role_id]]
        for user_id in _users(call, held) if effective else [held.user_id]:
            for role in (each for each in roles if role_id in (None, each.id)):
                key = user_id or held.group_id, held.target_id, role.id
                found[key] = assignment_view(call, held, role, user_id)
    return list_reply(call, "role_assignments", list(found.values()), page.next_path)


def _conditions(call: IdentityCall, effective: bool) -> Iterator[Condition]:
    query = call.query
    if not call.caller.is_observer:
        yield within_domain(call.caller)
    if (role_id := query.text("role.id")) is not None and not effective:
        yield ASSIGNMENTS.c.role_id == role_id
    if (user_id := query.text("user.id")) is not None:
        yield reaching(user_id) if effective else ASSIGNMENTS.c.user_id == user_id
    with_subtree = query.flag("include_subtree")
    if (project_id := query.text("scope.project.id")) is not None:
        project = PROJECTS.find(call.tx, project_id)
        below = descendants(call.tx, project) if project and with_subtree else []
        yield ASSIGNMENTS.c.target_id.in_([project_id, *(each.id for each in below)])
    elif with_subtree:
        raise Invalid("'include_subtree' needs 'scope.project.id'.")


def _users(call: IdentityCall, held: Assignment) -> list[str | None]:
    if held.user_id:
        return [held.user_id]
    members = MEMBERSHIPS.all(call.tx, group_id=held.group_id)
    return [each.user_id for each in members if call.query.text("user.id") in (None, each.user_id)]
