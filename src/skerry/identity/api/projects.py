"""Projects, and the one domain that holds them."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, SIGNED_IN, Routes
from skerry.identity import projects, roles, users
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import DOMAIN_ID, DOMAIN_NAME, PROJECTS

routes = Routes("/v3")

_LISTING = Listing(
    PROJECTS, "name domain_id enabled", aliases={"parent_id": "domain_id"}, order="name:asc"
)


@routes.get("/domains", allow=ADMIN)
def index_domains(call: IdentityCall) -> Json:
    wanted = (call.query.text("name") or DOMAIN_NAME).lower() == DOMAIN_NAME.lower()
    return views.collection(call, "domains", [views.domain(call)] if wanted else [])


@routes.get("/domains/{domain_id}", allow=SIGNED_IN)
def show_domain(call: IdentityCall, domain_id: str) -> Json:
    if domain_id != DOMAIN_ID:
        raise NotFound(f"Domain {domain_id} could not be found.")
    return {"domain": views.domain(call)}


@routes.get("/projects", allow=ADMIN)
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
    return {"project": views.project(call, projects.get(call, project_id))}


@routes.add("PATCH", "/projects/{project_id}", allow=ADMIN, envelope="project")
def update(call: IdentityCall, project_id: str, body: projects.ProjectChanges) -> Json:
    return {"project": views.project(call, projects.update(call.tx, project_id, body))}


@routes.delete("/projects/{project_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, project_id: str) -> None:
    projects.delete(call.tx, project_id)


def _list(call: IdentityCall, *where: Condition) -> Json:
    page = _LISTING.page(call, *where)
    found = [views.project(call, project) for project in page.rows]
    return views.collection(call, "projects", found, page.next_path)
