"""The routes of roles, and of the rules by which one implies another."""

from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, DOMAIN_READER, OBSERVER
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, inexact_names, page_reply
from skerry.identity.held_roles import RoleGraph
from skerry.identity.roles.records import (
    NewRole,
    RoleChanges,
    add_implication,
    create_role,
    delete_role,
    get_implication,
    remove_implication,
    update_role,
)
from skerry.identity.roles.views import inference_view, role_view
from skerry.identity.tables import ROLES

routes = Routes("/v3")

_LISTING = Listing(ROLES, ["name"], filters=inexact_names(ROLES), order="name:asc")
_RULE = "/roles/{role_id}/implies/{implied_id}"


@routes.get("/roles", allow=DOMAIN_READER)
def index(call: IdentityCall) -> Json:
    """Without `domain_id`, the list has the global roles."""
    domain_id = call.query.text("domain_id")
    _require_visible(call, domain_id := None if domain_id == "None" else domain_id)
    page = _LISTING.page(call, ROLES.c.domain_id == domain_id)
    return page_reply(call, "roles", page, role_view)


@routes.post("/roles", allow=ADMIN, status=201, envelope="role")
def create(call: IdentityCall, body: NewRole) -> Json:
    return {"role": role_view(call, create_role(call.tx, body))}


@routes.get("/roles/{role_id}", allow=DOMAIN_READER)
def show(call: IdentityCall, role_id: str) -> Json:
    _require_visible(call, (role := ROLES.get(call.tx, role_id)).domain_id)
    return {"role": role_view(call, role)}


@routes.add("PATCH", "/roles/{role_id}", allow=ADMIN, envelope="role")
def update(call: IdentityCall, role_id: str, body: RoleChanges) -> Json:
    return {"role": role_view(call, update_role(call.tx, role_id, body))}


@routes.delete("/roles/{role_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, role_id: str) -> None:
    delete_role(call.tx, role_id)


@routes.get("/role_inferences", allow=OBSERVER)
def index_inferences(call: IdentityCall) -> Json:
    graph = RoleGraph(call.tx)
    rules = [(role, graph.implied_by(role)) for role in graph.by_id.values()]
    return {"role_inferences": [inference_view(call, *rule) for rule in rules if rule[1]]}


@routes.get("/roles/{role_id}/implies", allow=OBSERVER)
def index_implied(call: IdentityCall, role_id: str) -> Json:
    prior = ROLES.get(call.tx, role_id)
    return {"role_inference": inference_view(call, prior, RoleGraph(call.tx).implied_by(prior))}


@routes.put(_RULE, allow=ADMIN, status=201)
def create_inference(call: IdentityCall, role_id: str, implied_id: str) -> Json:
    return {"role_inference": inference_view(call, *add_implication(call.tx, role_id, implied_id))}


@routes.get(_RULE, allow=OBSERVER)
def show_inference(call: IdentityCall, role_id: str, implied_id: str) -> Reply:
    view = inference_view(call, *get_implication(call.tx, role_id, implied_id))
    return Reply(status=204) if call.method == "HEAD" else Reply({"role_inference": view})


@routes.delete(_RULE, allow=ADMIN, status=204)
def delete_inference(call: IdentityCall, role_id: str, implied_id: str) -> None:
    remove_implication(call.tx, role_id, implied_id)


def _require_visible(call: IdentityCall, domain_id: str | None) -> None:
    if domain_id not in (None, call.caller.domain_id):
        call.caller.require_observer("see another domain's roles")
