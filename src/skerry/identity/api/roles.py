from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, OBSERVER, Routes
from skerry.identity import roles
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import ROLES

routes = Routes("/v3")

_LISTING = Listing(ROLES, ["name"], order="name:asc")


@routes.get("/roles", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return views.page(call, "roles", _LISTING.page(call), views.role)


@routes.post("/roles", allow=ADMIN, status=201, envelope="role")
def create(call: IdentityCall, body: roles.NewRole) -> Json:
    return {"role": views.role(call, roles.create(call.tx, body))}


@routes.get("/roles/{role_id}", allow=OBSERVER)
def show(call: IdentityCall, role_id: str) -> Json:
    return {"role": views.role(call, ROLES.get(call.tx, role_id))}


@routes.delete("/roles/{role_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, role_id: str) -> None:
    roles.delete(call.tx, role_id)
