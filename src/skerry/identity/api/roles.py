from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, Routes
from skerry.identity import roles
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import ASSIGNMENTS, PROJECTS, ROLES, USERS, Assignment

routes = Routes("/v3")

_HELD = "/projects/{project_id}/users/{user_id}/roles"
_LISTING = Listing(ROLES, "name", order="name:asc")
_ASSIGNMENTS = Listing(
    ASSIGNMENTS,
    "",
    aliases={"user.id": "user_id", "role.id": "role_id", "scope.project.id": "project_id"},
)


@routes.get("/roles", allow=ADMIN)
def index(call: IdentityCall) -> Json:
    page = _LISTING.page(call)
    found = [views.role(call, role) for role in page.rows]
    return views.collection(call, "roles", found, page.next_path)


@routes.post("/roles", allow=ADMIN, status=201, envelope="role")
def create(call: IdentityCall, body: roles.NewRole) -> Json:
    return {"role": views.role(call, roles.create(call.tx, body))}


@routes.get("/roles/{role_id}", allow=ADMIN)
def show(call: IdentityCall, role_id: str) -> Json:
    return {"role": views.role(call, ROLES.get(call.tx, role_id))}


@routes.delete("/roles/{role_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, role_id: str) -> None:
    roles.delete(call.tx, role_id)


@routes.get(_HELD, allow=ADMIN)
def index_held(call: IdentityCall, project_id: str, user_id: str) -> Json:
    project, user = PROJECTS.get(call.tx, project_id), USERS.get(call.tx, user_id)
    held = roles.assigned(call.tx, project.id, user.id)
    return views.collection(call, "roles", [views.role(call, role) for role in held])


@routes.put(_HELD + "/{role_id}", allow=ADMIN, status=204)
def grant(call: IdentityCall, project_id: str, user_id: str, role_id: str) -> None:
    roles.grant(call.tx, project_id, user_id, role_id)


@routes.get(_HELD + "/{role_id}", allow=ADMIN, status=204)
def check(call: IdentityCall, project_id: str, user_id: str, role_id: str) -> None:
    roles.assignment(call.tx, project_id, user_id, role_id)


@routes.delete(_HELD + "/{role_id}", allow=ADMIN, status=204)
def withdraw(call: IdentityCall, project_id: str, user_id: str, role_id: str) -> None:
    roles.withdraw(call.tx, roles.assignment(call.tx, project_id, user_id, role_id))


@routes.get("/role_assignments", allow=ADMIN)
def index_assignments(call: IdentityCall) -> Json:
    page = _ASSIGNMENTS.page(call)
    found = [_assignment(call, held) for held in page.rows]
    return views.collection(call, "role_assignments", found, page.next_path)


def _assignment(call: IdentityCall, held: Assignment) -> Json:
    project = views.brief(PROJECTS.get(call.tx, held.project_id)) | {"domain": views.DOMAIN}
    return {
        "role": views.brief(ROLES.get(call.tx, held.role_id)),
        "user": views.brief(USERS.get(call.tx, held.user_id)) | {"domain": views.DOMAIN},
        "scope": {"project": project},
    }
