"""The routes of projects."""

from msgspec import structs

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.policy import DOMAIN_MANAGER, DOMAIN_READER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, inexact_names, page_reply
from skerry.identity.domain_scope import domain_for_new, get_visible, visible
from skerry.identity.held_roles import open_to
from skerry.identity.projects.records import (
    NewProject,
    ProjectChanges,
    ancestors,
    create_project,
    delete_project,
    descendants,
    get_project,
    update_project,
)
from skerry.identity.projects.views import project_view
from skerry.identity.tables import PROJECTS

routes = Routes("/v3")


_LISTING = Listing(
    PROJECTS,
    ["name", "domain_id", "parent_id", "enabled"],
    filters=filters.tagged(PROJECTS.c.tags, str.strip) | inexact_names(PROJECTS),
    order="name:asc",
)


@routes.get("/projects", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    return list_projects(call, visible(call.caller, PROJECTS))


@routes.get("/auth/projects", allow=SIGNED_IN)
def index_own(call: IdentityCall) -> Json:
    return list_projects(call, open_to(call.caller.user_id), PROJECTS.c.enabled)


@routes.post("/projects", allow=DOMAIN_MANAGER, status=201, envelope="project")
def create(call: IdentityCall, body: NewProject) -> Json:
    if body.is_domain:
        call.caller.require_admin("create a domain")
    elif not (call.caller.is_admin and body.parent_id):
        body = structs.replace(body, domain_id=domain_for_new(call.caller, body.domain_id))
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
    for key, find in {"parents": ancestors, "subtree": descendants}.items():
        if call.query.flag(f"{key}_as_list"):
            if key in view:
                raise Invalid(f"Ask for '{key}_as_ids' or for '{key}_as_list', and not for both.")
            own = {each.id for each in PROJECTS.all(call.tx, open_to(call.caller.user_id))}
            found = [each for each in find(call.tx, project) if each.id in own]
            view[key] = [{"project": project_view(call, each)} for each in found]
    return {"project": view}


@routes.add("PATCH", "/projects/{project_id}", allow=DOMAIN_MANAGER, envelope="project")
def update(call: IdentityCall, project_id: str, body: ProjectChanges) -> Json:
    project = update_project(call.tx, get_visible(call, PROJECTS, project_id), body)
    return {"project": project_view(call, project)}


@routes.delete("/projects/{project_id}", allow=DOMAIN_MANAGER, status=204)
def delete(call: IdentityCall, project_id: str) -> None:
    delete_project(call.tx, get_visible(call, PROJECTS, project_id))


def list_projects(call: IdentityCall, *where: Condition) -> Json:
    is_domain = PROJECTS.c.domain_id.is_(None)
    page = _LISTING.page(call, is_domain if call.query.flag("is_domain") else ~is_domain, *where)
    return page_reply(call, "projects", page, project_view)


def _subtree(call: IdentityCall, project_id: str) -> Json | None:
    children = PROJECTS.all(call.tx, parent_id=project_id)
    return {child.id: _subtree(call, child.id) for child in children} or None
