from typing import Any

from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, OBSERVER, SIGNED_IN, Routes
from skerry.identity import users
from skerry.identity.api import views
from skerry.identity.api.views import IdentityCall
from skerry.identity.tables import USERS

routes = Routes("/v3")

_LISTING = Listing(USERS, ["name", "domain_id", "enabled"], order="name:asc")
_NOT_EXTRA = {*users.NewUser.__struct_fields__, "id", "links", "options", "password_expires_at"}


@routes.get("/users", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return views.page(call, "users", _LISTING.page(call), views.user)


@routes.post("/users", allow=ADMIN, status=201, envelope="user", slow=True)
def create(call: IdentityCall, body: Json) -> Json:
    return {"user": views.user(call, users.create(call.tx, *_split(body, users.NewUser)))}


@routes.get("/users/{user_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str) -> Json:
    return {"user": views.user(call, users.get(call, user_id))}


@routes.add("PATCH", "/users/{user_id}", allow=ADMIN, envelope="user", slow=True)
def update(call: IdentityCall, user_id: str, body: Json) -> Json:
    user = users.update(call.tx, user_id, *_split(body, users.UserChanges))
    return {"user": views.user(call, user)}


@routes.delete("/users/{user_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, user_id: str) -> None:
    users.delete(call.tx, user_id)


def _split(body: Json, kind: type) -> tuple[Any, users.Extra]:
    extra = {key: value for key, value in body.items() if key not in _NOT_EXTRA}
    return bodies.convert({"user": body}, kind, "user"), bodies.convert(extra, users.Extra)
