"""The routes of groups and their members."""

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import DOMAIN_MANAGER, DOMAIN_READER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, inexact_names, page_reply
from skerry.identity.domain_scope import get_visible, visible
from skerry.identity.groups.records import (
    GroupChanges,
    NewGroup,
    add_member,
    create_group,
    delete_group,
    get_membership,
    remove_member,
    update_group,
)
from skerry.identity.groups.views import group_view
from skerry.identity.held_roles import groups_of, members_of
from skerry.identity.tables import GROUPS, USERS
from skerry.identity.users.api import list_users
from skerry.identity.users.records import get_user

routes = Routes("/v3")

_LISTING = Listing(GROUPS, ["name", "domain_id"], filters=inexact_names(GROUPS), order="name:asc")
_MEMBER = "/groups/{group_id}/users/{user_id}"


@routes.get("/groups", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    return page_reply(call, "groups", _LISTING.page(call, visible(call.caller, GROUPS)), group_view)


@routes.post("/groups", allow=DOMAIN_MANAGER, status=201, envelope="group")
def create(call: IdentityCall, body: NewGroup) -> Json:
    return {"group": group_view(call, create_group(call, body))}


@routes.get("/groups/{group_id}", allow=DOMAIN_READER)
def show(call: IdentityCall, group_id: str) -> Json:
    return {"group": group_view(call, get_visible(call, GROUPS, group_id))}


@routes.add("PATCH", "/groups/{group_id}", allow=DOMAIN_MANAGER, envelope="group")
def update(call: IdentityCall, group_id: str, body: GroupChanges) -> Json:
    return {"group": group_view(call, update_group(call, group_id, body))}


@routes.delete("/groups/{group_id}", allow=DOMAIN_MANAGER, status=204)
def delete(call: IdentityCall, group_id: str) -> None:
    delete_group(call, group_id)


@routes.get("/groups/{group_id}/users", allow=DOMAIN_READER)
def index_members(call: IdentityCall, group_id: str) -> Json:
    return list_users(call, USERS.c.id.in_(members_of(get_visible(call, GROUPS, group_id).id)))


@routes.put(_MEMBER, allow=DOMAIN_MANAGER, status=204)
def add(call: IdentityCall, group_id: str, user_id: str) -> None:
    add_member(call, group_id, user_id)


@routes.get(_MEMBER, allow=DOMAIN_READER, status=204)
def check(call: IdentityCall, group_id: str, user_id: str) -> None:
    get_membership(call, group_id, user_id)


@routes.delete(_MEMBER, allow=DOMAIN_MANAGER, status=204)
def remove(call: IdentityCall, group_id: str, user_id: str) -> None:
    remove_member(call, group_id, user_id)


@routes.get("/users/{user_id}/groups", allow=SIGNED_IN)
def index_of_user(call: IdentityCall, user_id: str) -> Json:
    joined = GROUPS.c.id.in_(groups_of(get_user(call, user_id).id))
    where = [] if user_id == call.caller.user_id else [visible(call.caller, GROUPS)]
    return page_reply(call, "groups", _LISTING.page(call, joined, *where), group_view)
