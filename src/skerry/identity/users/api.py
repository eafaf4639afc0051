"""The routes of users."""

from typing import Any

from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, ANYONE, OBSERVER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, page_reply
from skerry.identity.projects.api import list_projects
from skerry.identity.roles.records import open_to
from skerry.identity.tables import USERS
from skerry.identity.tokens.create import Origin
from skerry.identity.users.change_password import PasswordChange, change_own_password
from skerry.identity.users.records import (
    Extra,
    NewUser,
    UserChanges,
    create_user,
    delete_user,
    get_user,
    update_user,
)
from skerry.identity.users.views import user_view

routes = Routes("/v3")

_LISTING = Listing(USERS, ["name", "domain_id", "enabled"], order="name:asc")
_NOT_EXTRA = {*NewUser.__struct_fields__, "id", "links", "options", "password_expires_at"}


@routes.get("/users", allow=OBSERVER)
def index(call: IdentityCall) -> Json:
    return page_reply(call, "users", _LISTING.page(call), user_view)


@routes.post("/users", allow=ADMIN, status=201, envelope="user", slow=True)
def create(call: IdentityCall, body: Json) -> Json:
    return {"user": user_view(call, create_user(call.tx, *_split(body, NewUser)))}


@routes.get("/users/{user_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str) -> Json:
    return {"user": user_view(call, get_user(call, user_id))}


@routes.add("PATCH", "/users/{user_id}", allow=ADMIN, envelope="user", slow=True)
def update(call: IdentityCall, user_id: str, body: Json) -> Json:
    user = update_user(call.tx, user_id, *_split(body, UserChanges))
    return {"user": user_view(call, user)}


@routes.delete("/users/{user_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, user_id: str) -> None:
    delete_user(call.tx, user_id)


@routes.post("/users/{user_id}/password", allow=ANYONE, status=204, envelope="user", slow=True)
def change_password(call: IdentityCall, user_id: str, body: PasswordChange) -> None:
    change_own_password(call, Origin(call.peer, call.hold_reply), user_id, body)


def _split(body: Json, kind: type) -> tuple[Any, Extra]:
    extra = {key: value for key, value in body.items() if key not in _NOT_EXTRA}
    return bodies.convert({"user": body}, kind, "user"), bodies.convert(extra, Extra)


@routes.get("/users/{user_id}/projects", allow=SIGNED_IN)
def index_projects(call: IdentityCall, user_id: str) -> Json:
    return list_projects(call, open_to(get_user(call, user_id).id))
