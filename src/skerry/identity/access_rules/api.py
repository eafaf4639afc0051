"""The routes of access rules."""

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.access_rules.records import delete_rule, get_rule
from skerry.identity.access_rules.views import rule_view
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.domain_scope import get_owner
from skerry.identity.tables import ACCESS_RULES

routes = Routes("/v3")

_ALL = "/users/{user_id}/access_rules"
_LISTING = Listing(ACCESS_RULES, ["service", "method", "path"], order="created_at:asc")


@routes.get(_ALL, allow=SIGNED_IN)
def index(call: IdentityCall, user_id: str) -> Json:
    page = _LISTING.page(call, ACCESS_RULES.c.user_id == get_owner(call, user_id).id)
    return list_reply(call, "access_rules", list(map(rule_view, page.rows)), page.next_path)


@routes.get(_ALL + "/{rule_id}", allow=SIGNED_IN)
def show(call: IdentityCall, user_id: str, rule_id: str) -> Json:
    return {"access_rule": rule_view(get_rule(call.tx, get_owner(call, user_id).id, rule_id))}


@routes.delete(_ALL + "/{rule_id}", allow=SIGNED_IN, status=204)
def delete(call: IdentityCall, user_id: str, rule_id: str) -> None:
    if user_id != call.caller.user_id:
        call.caller.require_admin("delete another user's access rule")
    delete_rule(call.tx, get_rule(call.tx, user_id, rule_id))
