from msgspec import structs

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, OBSERVER, SIGNED_IN, Routes
from skerry.identity import projects, roles
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import PROJECTS, USERS

routes = Routes("/v3")

_LISTING = Listing(PROJECTS, ["name", "enabled"], order="name:asc")
_IS_DOMAIN = PROJECTS.c.domain_id.is_(None)


@routes.get("/domains", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return views.page(call, "domains", _LISTING.page(call, _IS_DOMAIN), views.domain)


@routes.get("/auth/domains", allow=SIGNED_IN)
def index_own(call: IdentityCall) -> Json:
    page = _LISTING.page(call, _IS_DOMAIN, PROJECTS.c.enabled, roles.open_to(call.caller.user_id))
    return views.page(call, "domains", page, views.domain)


@routes.post("/domains", allow=ADMIN, status=201, envelope="domain")
def create(call: IdentityCall, body: projects.NewProject) -> Json:
    domain = projects.create(call.tx, structs.replace(body, is_domain=True))
    return {"domain": views.domain(call, domain)}


@routes.get("/domains/{domain_id}", allow=SIGNED_IN)
def show(call: IdentityCall, domain_id: str) -> Json:
    user = USERS.get(call.tx, call.caller.user_id)
    is_about = (PROJECTS.c.id == domain_id) | (PROJECTS.c.domain_id == domain_id)
    if user.domain_id != domain_id and not PROJECTS.first(
        call.tx, is_about, roles.open_to(user.id)
    ):
        call.caller.require_observer("see another domain")
    return {"domain": views.domain(call, projects.domain(call.tx, domain_id))}


@routes.add("PATCH", "/domains/{domain_id}", allow=ADMIN, envelope="domain")
def update(call: IdentityCall, domain_id: str, body: projects.ProjectChanges) -> Json:
    domain = projects.update(call.tx, projects.domain(call.tx, domain_id), body)
    return {"domain": views.domain(call, domain)}


@routes.delete("/domains/{domain_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, domain_id: str) -> None:
    projects.delete(call.tx, projects.domain(call.tx, domain_id))
