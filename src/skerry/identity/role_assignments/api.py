"""Who holds which role. One handler serves projects, domains and the system alike."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, OBSERVER
from skerry.http.routes import Routes
from skerry.identity import revocation
from skerry.identity.api_common import IdentityCall, brief_view, list_reply
from skerry.identity.projects.records import get_domain
from skerry.identity.role_assignments.records import get_assignment, grant_role
from skerry.identity.role_assignments.views import assignment_view
from skerry.identity.roles.records import assigned_roles, with_implied
from skerry.identity.roles.views import role_view
from skerry.identity.tables import ASSIGNMENTS, PROJECTS, ROLES, SYSTEM, USERS

routes = Routes("/v3")

_LISTING = Listing(
    ASSIGNMENTS,
    [],
    filters={
        "scope.system": lambda _: ASSIGNMENTS.c.target_id == SYSTEM,
        "group.id": lambda _: sa.false(),  # There are no groups,
        "scope.OS-INHERIT:inherited_to": lambda _: sa.false(),  # and no role is inherited.
    },
    aliases={
        "user.id": "user_id",
        "scope.project.id": "target_id",
        "scope.domain.id": "target_id",
    },
    order="created_at:asc",
)


@routes.get("/role_assignments", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    role_id, effective = call.query.text("role.id"), call.query.flag("effective")
    chosen = [ASSIGNMENTS.c.role_id == role_id] if role_id and not effective else []
    page = _LISTING.page(call, *chosen)
    found = {}
    for held in page.rows:
        name = ROLES.get(call.tx, held.role_id).name
        names = with_implied([name]) if effective else [name]
        for role in ROLES.all(call.tx, ROLES.c.name.in_(names)):
            if role_id in (None, role.id):
                view = assignment_view(call, held) | {"role": brief_view(role)}
                found[held.user_id, held.target_id, role.id] = view
    return list_reply(call, "role_assignments", list(found.values()), page.next_path)


def index_held(call: IdentityCall, user_id: str, **target: str) -> Json:
    held = assigned_roles(call.tx, _target_id(call, **target), USERS.get(call.tx, user_id).id)
    return list_reply(call, "roles", [role_view(call, role) for role in held])


def grant(call: IdentityCall, user_id: str, role_id: str, **target: str) -> None:
    grant_role(call.tx, _target_id(call, **target), user_id, role_id)


def check(call: IdentityCall, user_id: str, role_id: str, **target: str) -> None:
    get_assignment(call.tx, _target_id(call, **target), user_id, role_id)


def withdraw(call: IdentityCall, user_id: str, role_id: str, **target: str) -> None:
    held = get_assignment(call.tx, _target_id(call, **target), user_id, role_id)
    revocation.withdraw(call.tx, held)


for _target in ("/projects/{project_id}", "/domains/{domain_id}", "/system"):
    _held = _target + "/users/{user_id}/roles"
    routes.get(_held, allow=OBSERVER)(index_held)
    routes.put(_held + "/{role_id}", allow=ADMIN, status=204)(grant)
    routes.get(_held + "/{role_id}", allow=OBSERVER, status=204)(check)
    routes.delete(_held + "/{role_id}", allow=ADMIN, status=204)(withdraw)


def _target_id(
    call: IdentityCall, project_id: str | None = None, domain_id: str | None = None
) -> str:
    if project_id is not None:
        return PROJECTS.get(call.tx, project_id).id
    return SYSTEM if domain_id is None else get_domain(call.tx, domain_id).id
