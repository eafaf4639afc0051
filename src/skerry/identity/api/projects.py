import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, OBSERVER, SIGNED_IN, Routes
from skerry.identity import projects, roles, users
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import PROJECTS

routes = Routes("/v3")


def _tagged(text: str) -> list[Condition]:
    return [has_item(PROJECTS.c.tags, tag.strip()) for tag in text.split(",", 80)]


_LISTING = Listing(
    PROJECTS,
    ["name", "domain_id", "parent_id", "enabled"],
    filters={
        "tags": lambda text: sa.and_(*_tagged(text)),
        "tags-any": lambda text: sa.or_(*_tagged(text)),
        "not-tags": lambda text: ~sa.and_(*_tagged(text)),
        "not-tags-any": lambda text: ~sa.or_(*_tagged(text)),
    },
    order="name:asc",
)


@routes.get("/projects", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return _list(call)


@routes.get("/auth/projects", allow=SIGNED_IN)
def index_own(call: IdentityCall) -> Json:
    return _list(call, roles.open_to(call.caller.user_id), PROJECTS.c.enabled)


@routes.get("/users/{user_id}/projects", allow=SIGNED_IN)
def index_for_user(call: IdentityCall, user_id: str) -> Json:
    return _list(call, roles.open_to(users.get(call, user_id).id))


@routes.post("/projects", allow=ADMIN, status=201, envelope="project")
def create(call: IdentityCall, body: projects.NewProject) -> Json:
    return {"project": views.project(call, projects.create(call.tx, body))}


@routes.get("/projects/{project_id}", allow=SIGNED_IN)
def show(call: IdentityCall, project_id: str) -> Json:
    view = views.project(call, project := projects.get(call, project_id))
    if call.query.flag("parents_as_ids"):
        view["parents"] = None
        for ancestor in reversed(projects.ancestors(call.tx, project)):
            view["parents"] = {ancestor.id: view["parents"]}
    if call.query.flag("subtree_as_ids"):
        view["subtree"] = _subtree(call, project.id)
    return {"project": view}


@routes.add("PATCH", "/projects/{project_id}", allow=ADMIN, envelope="project")
def update(call: IdentityCall, project_id: str, body: projects.ProjectChanges) -> Json:
    project = projects.update(call.tx, PROJECTS.get(call.tx, project_id), body)
    return {"project": views.project(call, project)}


@routes.delete("/projects/{project_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, project_id: str) -> None:
    projects.delete(call.tx, PROJECTS.get(call.tx, project_id))


def _list(call: IdentityCall, *where: Condition) -> Json:
    is_domain = PROJECTS.c.domain_id.is_(None)
    page = _LISTING.page(call, is_domain if call.query.flag("is_domain") else ~is_domain, *where)
    return views.page(call, "projects", page, views.project)


def _subtree(call: IdentityCall, project_id: str) -> Json | None:
    children = PROJECTS.all(call.tx, parent_id=project_id)
    return {child.id: _subtree(call, child.id) for child in children} or None
