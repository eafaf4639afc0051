"""The routes of registered limits, and of projects' limits."""

from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Json
from skerry.core.quota import OVERRIDES
from skerry.core.table import Condition
from skerry.http.policy import ADMIN, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.limits.records import (
    LimitChanges,
    NewLimit,
    NewRegisteredLimit,
    RegisteredLimitChanges,
    create_limit,
    get_limit,
    update_limit,
    visible,
)
from skerry.identity.limits.views import limit_view

routes = Routes("/v3")

_SEVERAL = Meta(min_length=1, max_length=100)


@routes.get("/registered_limits", allow=SIGNED_IN)
def index_registered(call: IdentityCall) -> Json:
    return _list(call, "registered_limits", visible(call, registered=True))


@routes.post("/registered_limits", allow=ADMIN, status=201, envelope="registered_limits")
def create_registered(
    call: IdentityCall, body: Annotated[list[NewRegisteredLimit], _SEVERAL]
) -> Json:
    return {"registered_limits": [limit_view(call, create_limit(call, each)) for each in body]}


@routes.get("/registered_limits/{registered_limit_id}", allow=SIGNED_IN)
def show_registered(call: IdentityCall, registered_limit_id: str) -> Json:
    return {
        "registered_limit": limit_view(call, get_limit(call, registered_limit_id, registered=True))
    }


@routes.add(
    "PATCH", "/registered_limits/{registered_limit_id}", allow=ADMIN, envelope="registered_limit"
)
def update_registered(
    call: IdentityCall, registered_limit_id: str, body: RegisteredLimitChanges
) -> Json:
    limit = get_limit(call, registered_limit_id, registered=True)
    return {"registered_limit": limit_view(call, update_limit(call, limit, body))}


@routes.delete("/registered_limits/{registered_limit_id}", allow=ADMIN, status=204)
def delete_registered(call: IdentityCall, registered_limit_id: str) -> None:
    OVERRIDES.delete(call.tx, get_limit(call, registered_limit_id, registered=True))


@routes.get("/limits/model", allow=SIGNED_IN)
def show_model(call: IdentityCall) -> Json:
    return {
        "model": {"name": "flat", "description": "A project's limits do not bind its children."}
    }


@routes.get("/limits", allow=SIGNED_IN)
def index(call: IdentityCall) -> Json:
    return _list(call, "limits", visible(call, registered=False), "project_id", "domain_id")


@routes.post("/limits", allow=ADMIN, status=201, envelope="limits")
def create(call: IdentityCall, body: Annotated[list[NewLimit], _SEVERAL]) -> Json:
    return {"limits": [limit_view(call, create_limit(call, each)) for each in body]}


@routes.get("/limits/{limit_id}", allow=SIGNED_IN)
def show(call: IdentityCall, limit_id: str) -> Json:
    return {"limit": limit_view(call, get_limit(call, limit_id, registered=False))}


@routes.add("PATCH", "/limits/{limit_id}", allow=ADMIN, envelope="limit")
def update(call: IdentityCall, limit_id: str, body: LimitChanges) -> Json:
    limit = get_limit(call, limit_id, registered=False)
    return {"limit": limit_view(call, update_limit(call, limit, body))}


@routes.delete("/limits/{limit_id}", allow=ADMIN, status=204)
def delete(call: IdentityCall, limit_id: str) -> None:
    OVERRIDES.delete(call.tx, get_limit(call, limit_id, registered=False))


def _list(call: IdentityCall, key: str, where: Condition, *filters: str) -> Json:
    filters += ("service_id", "region_id", "resource_name")
    views = [limit_view(call, each) for each in OVERRIDES.all(call.tx, where)]
    return list_reply(call, key, call.query.matching(views, *filters))
