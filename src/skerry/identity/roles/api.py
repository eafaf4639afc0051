"""The routes of roles."""

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, OBSERVER
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, page_reply
from skerry.identity.roles.records import NewRole, create_role, delete_role
from skerry.identity.roles.views import role_view
from skerry.identity.tables import ROLES

routes = Routes("/v3")

_LISTING = Listing(ROLES, ["name"], order="name:asc")


@routes.get("/roles", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return page_reply(call, "roles", _LISTING.page(call), role_view)


@routes.post("/roles", allow=ADMIN, status=201, envelope="role")
def create(call: IdentityCall, body: NewRole) -> Json:
    return {"role": role_view(call, create_role(call.tx, body))}


@routes.get("/roles/{role_id}", allow=OBSERVER)
def show(call: IdentityCall, role_id: str) -> Json:
    return {"role": role_view(call, ROLES.get(call.tx, role_id))}


@routes.delete("/roles/{role_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, role_id: str) -> None:
    delete_role(call.tx, role_id)
