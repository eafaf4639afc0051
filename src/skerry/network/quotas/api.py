"""The routes of quotas. Neutron names each limit in the singular."""

from skerry.core import quota
from skerry.core.fields import Json, boolean
from skerry.http import quotas
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall

routes = Routes("/v2.0")

_OPTIONS = ("force", "check_limit")  # Clients send them among the limits.


@routes.get("/quotas", allow=ADMIN)
def index(call: NetworkCall) -> Json:
    """List the projects that have limits of their own."""
    rows = quota.OVERRIDES.all(call.tx, quota.OVERRIDES.c.resource.startswith("network."))
    ids = dict.fromkeys(row.scope.removeprefix(quota.scope_of("")) for row in rows)
    views = [show(call, each)["quota"] | {"project_id": each, "tenant_id": each} for each in ids]
    return {"quotas": call.query.matching(views, "project_id", "tenant_id")}


@routes.get("/quotas/{project_id}", allow=READER)
def show(call: NetworkCall, project_id: str) -> Json:
    return {"quota": _singular(call.service.quota.limits(call.tx, _scope(call, project_id)))}


@routes.get("/quotas/{project_id}/default", allow=READER)
def show_defaults(call: NetworkCall, project_id: str) -> Json:
    call.caller.owner_for(project_id)
    return {"quota": _singular(call.service.quota.limits(call.tx, quota.DEFAULTS))}


@routes.get("/quotas/{project_id}/details", allow=READER)
def show_details(call: NetworkCall, project_id: str) -> Json:
    scope = _scope(call, project_id)
    used = call.service.quota.usage(call.tx, scope)
    details = quotas.in_detail(call.service.quota.limits(call.tx, scope), used, "used")
    return {"quota": _singular(details)}


@routes.put("/quotas/{project_id}", allow=ADMIN, envelope="quota")
def update(call: NetworkCall, project_id: str, body: Json) -> Json:
    wanted = quotas.wanted(body, show(call, project_id)["quota"], _OPTIONS)
    scope = _scope(call, project_id)
    used = call.service.quota.usage(call.tx, scope)
    limits = {
        name: wanted[key] for key, name in _singular({x: x for x in used}).items() if key in wanted
    }
    options = {name: boolean(body.get(name, False), name) for name in _OPTIONS}
    if options["check_limit"] and not options["force"]:
        quotas.require_above_use(limits, used)
    call.service.quota.override(call.tx, scope, limits)
    return show(call, project_id)


@routes.delete("/quotas/{project_id}", allow=ADMIN, status=204)
def reset(call: NetworkCall, project_id: str) -> None:
    call.service.quota.reset(call.tx, _scope(call, project_id))


def _scope(call: NetworkCall, project_id: str) -> str:
    return quota.scope_of(call.caller.owner_for(project_id))


def _singular(values: Json) -> Json:
    return {name.replace("ies", "y").removesuffix("s"): value for name, value in values.items()}
