"""The routes of users."""

from typing import Any

from msgspec import structs

from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http import bodies
from skerry.http.listing import Listing
from skerry.http.policy import ANYONE, DOMAIN_MANAGER, DOMAIN_READER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, inexact_names, page_reply
from skerry.identity.domain_scope import domain_for_new, visible
from skerry.identity.held_roles import open_to
from skerry.identity.projects.api import list_projects
from skerry.identity.tables import PROJECTS, USERS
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

_LISTING = Listing(
    USERS, ["name", "domain_id", "enabled"], filters=inexact_names(USERS), order="name:asc"
)
_NOT_EXTRA = {*NewUser.__struct_fields__, "id", "links", "options", "password_expires_at"}


@routes.get("/users", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    return list_users(call)


@routes.post("/users", allow=DOMAIN_MANAGER, status=201, envelope="user", slow=True)
def create(call: IdentityCall, body: Json) -> Json:
    new, extra = _split(body, NewUser)
    new = structs.replace(new, domain_id=domain_for_new(call.caller, new.domain_id))
    return {"user": user_view(call, create_user(call.tx, new, extra))}


@routes.get("/users/{user_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str) -> Json:
    return {"user": user_view(call, get_user(call, user_id))}


@routes.add("PATCH", "/users/{user_id}", allow=DOMAIN_MANAGER, envelope="user", slow=True)
def update(call: IdentityCall, user_id: str, body: Json) -> Json:
    user = update_user(call, user_id, *_split(body, UserChanges))
    return {"user": user_view(call, user)}


@routes.delete("/users/{user_id}", allow=DOMAIN_MANAGER, status=204)
def delete(call: IdentityCall, user_id: str) -> None:
    delete_user(call, user_id)


@routes.post("/users/{user_id}/password", allow=ANYONE, status=204, envelope="user", slow=True)
def change_password(call: IdentityCall, user_id: str, body: PasswordChange) -> None:
    change_own_password(call, Origin(call.peer, call.hold_reply), user_id, body)


@routes.get("/users/{user_id}/projects", allow=SIGNED_IN)
def index_projects(call: IdentityCall, user_id: str) -> Json:
    where = [] if user_id == call.caller.user_id else [visible(call.caller, PROJECTS)]
    return list_projects(call, open_to(get_user(call, user_id).id), *where)


def list_users(call: IdentityCall, *where: Condition) -> Json:
    page = _LISTING.page(call, visible(call.caller, USERS), *where)
    return page_reply(call, "users", page, user_view)


def _split(body: Json, kind: type) -> tuple[Any, Extra]:
    extra = {key: value for key, value in body.items() if key not in _NOT_EXTRA}
    return bodies.convert({"user": body}, kind, "user"), bodies.convert(extra, Extra)
