"""The routes of projects."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, OBSERVER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, page_reply
from skerry.identity.projects.records import (
    NewProject,
    ProjectChanges,
    ancestors,
    create_project,
    delete_project,
    get_project,
    update_project,
)
from skerry.identity.projects.views import project_view
from skerry.identity.roles.records import open_to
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
    return list_projects(call)


@routes.get("/auth/projects", allow=SIGNED_IN)
def index_own(call: IdentityCall) -> Json:
    return list_projects(call, open_to(call.caller.user_id), PROJECTS.c.enabled)


@routes.post("/projects", allow=ADMIN, status=201, envelope="project")
def create(call: IdentityCall, body: NewProject) -> Json:
    return {"project": project_view(call, create_project(call.tx, body))}


@routes.get("/projects/{project_id}", allow=SIGNED_IN)
def show(call: IdentityCall, project_id: str) -> Json:
    view = project_view(call, project := get_project(call, project_id))
    if call.query.flag("parents_as_ids"):
        view["parents"] = None
        for ancestor in reversed(ancestors(call.tx, project)):
            view["parents"] = {ancestor.id: view["parents"]}
    if call.query.flag("subtree_as_ids"):
        view["subtree"] = _subtree(call, project.id)
    return {"project": view}


@routes.add("PATCH", "/projects/{project_id}", allow=ADMIN, envelope="project")
def update(call: IdentityCall, project_id: str, body: ProjectChanges) -> Json:
    project = update_project(call.tx, PROJECTS.get(call.tx, project_id), body)
    return {"project": project_view(call, project)}


@routes.delete("/projects/{project_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, project_id: str) -> None:
    delete_project(call.tx, PROJECTS.get(call.tx, project_id))


def list_projects(call: IdentityCall, *where: Condition) -> Json:
    is_domain = PROJECTS.c.domain_id.is_(None)
    page = _LISTING.page(call, is_domain if call.query.flag("is_domain") else ~is_domain, *where)
    return page_reply(call, "projects", page, project_view)


def _subtree(call: IdentityCall, project_id: str) -> Json | None:
    children = PROJECTS.all(call.tx, parent_id=project_id)
    return {child.id: _subtree(call, child.id) for child in children} or None
