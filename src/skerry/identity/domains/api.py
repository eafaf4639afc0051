"""The routes of domains."""

from msgspec import structs

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, DOMAIN_READER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, inexact_names, page_reply
from skerry.identity.held_roles import open_to
from skerry.identity.projects.records import (
    NewProject,
    ProjectChanges,
    create_project,
    delete_project,
    get_domain,
    update_project,
)
from skerry.identity.projects.views import domain_view
from skerry.identity.tables import PROJECTS, USERS

routes = Routes("/v3")

_LISTING = Listing(PROJECTS, ["name", "enabled"], filters=inexact_names(PROJECTS), order="name:asc")
_IS_DOMAIN = PROJECTS.c.domain_id.is_(None)


@routes.get("/domains", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    own = [] if call.caller.is_observer else [PROJECTS.c.id == call.caller.domain_id]
    return page_reply(call, "domains", _LISTING.page(call, _IS_DOMAIN, *own), domain_view)


@routes.get("/auth/domains", allow=SIGNED_IN)
def index_own(call: IdentityCall) -> Json:
    page = _LISTING.page(call, _IS_DOMAIN, PROJECTS.c.enabled, open_to(call.caller.user_id))
    return page_reply(call, "domains", page, domain_view)


@routes.post("/domains", allow=ADMIN, status=201, envelope="domain")
def create(call: IdentityCall, body: NewProject) -> Json:
    domain = create_project(call.tx, structs.replace(body, is_domain=True))
    return {"domain": domain_view(call, domain)}


@routes.get("/domains/{domain_id}", allow=SIGNED_IN)
def show(call: IdentityCall, domain_id: str) -> Json:
    user = USERS.get(call.tx, call.caller.user_id)
    is_about = (PROJECTS.c.id == domain_id) | (PROJECTS.c.domain_id == domain_id)
    if user.domain_id != domain_id and not PROJECTS.first(call.tx, is_about, open_to(user.id)):
        call.caller.require_observer("see another domain")
    return {"domain": domain_view(call, get_domain(call.tx, domain_id))}


@routes.add("PATCH", "/domains/{domain_id}", allow=ADMIN, envelope="domain")
def update(call: IdentityCall, domain_id: str, body: ProjectChanges) -> Json:
    domain = update_project(call.tx, get_domain(call.tx, domain_id), body)
    return {"domain": domain_view(call, domain)}


@routes.delete("/domains/{domain_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, domain_id: str) -> None:
    delete_project(call.tx, get_domain(call.tx, domain_id))
