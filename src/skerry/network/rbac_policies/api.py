"""The routes of RBAC policies."""

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import Collection, NetworkCall, if_match, plain
from skerry.network.rbac_policies.records import (
    NewPolicy,
    PolicyChanges,
    create_policy,
    delete_policy,
    update_policy,
)
from skerry.network.tables import RBAC_POLICIES

routes = Routes("/v2.0")

_COLUMNS = ["object_type", "object_id", "action", "target_tenant"]
_VIEWS = Collection(
    "rbac_policy",
    RBAC_POLICIES,
    plain(*_COLUMNS),
    _COLUMNS,
    lambda _: {"target_project": filters.equals(RBAC_POLICIES.c.target_tenant)},
)


@routes.get("/rbac-policies", allow=READER)
def index(call: NetworkCall) -> Json:
    return _VIEWS.index(call)


@routes.post("/rbac-policies", allow=MEMBER, status=201, envelope="rbac_policy")
def create(call: NetworkCall, body: NewPolicy) -> Json:
    return _VIEWS.reply(call, create_policy(call, body))


@routes.get("/rbac-policies/{policy_id}", allow=READER)
def show(call: NetworkCall, policy_id: str) -> Json:
    return _VIEWS.show(call, policy_id)


@routes.put("/rbac-policies/{policy_id}", allow=MEMBER, envelope="rbac_policy")
def update(call: NetworkCall, policy_id: str, body: PolicyChanges) -> Json:
    return _VIEWS.reply(call, update_policy(call, if_match(call, RBAC_POLICIES, policy_id), body))


@routes.delete("/rbac-policies/{policy_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, policy_id: str) -> None:
    delete_policy(call, if_match(call, RBAC_POLICIES, policy_id))
