from skerry.compute.api.common import ComputeCall
from skerry.compute.tables import KEY_PAIRS
from skerry.core import quota
from skerry.core.fields import Json, boolean
from skerry.http import quotas
from skerry.http.quota_routes import add_routes
from skerry.http.routes import READER, Routes

routes = Routes("/v2.1")

_SET = "/os-quota-sets/{project_id}"
_LIMITS = {
    "maxTotalInstances": "instances",
    "maxTotalCores": "cores",
    "maxTotalRAMSize": "ram",
    "maxTotalKeypairs": "key_pairs",
    "maxServerMeta": "metadata_items",
    "maxImageMeta": "metadata_items",
    "maxServerGroups": "server_groups",
    "maxServerGroupMembers": "server_group_members",
    "maxTotalFloatingIps": "floating_ips",
    "maxSecurityGroups": "security_groups",
    "maxSecurityGroupRules": "security_group_rules",
    "maxPersonality": "injected_files",
    "maxPersonalitySize": "injected_file_content_bytes",
}
_TOTALS = {
    "totalInstancesUsed": "instances",
    "totalCoresUsed": "cores",
    "totalRAMUsed": "ram",
    "totalServerGroupsUsed": "server_groups",
    "totalFloatingIpsUsed": "floating_ips",
    "totalSecurityGroupsUsed": "security_groups",
}


@routes.get(_SET, allow=READER)
def show(call: ComputeCall, project_id: str) -> Json:
    return {"quota_set": _limits(call, _scope(call, project_id)) | {"id": project_id}}


@routes.get(f"{_SET}/detail", allow=READER)
def show_in_detail(call: ComputeCall, project_id: str) -> Json:
    used = call.service.quota.usage(call.tx, scope := _scope(call, project_id))
    used["key_pairs"] = KEY_PAIRS.count(call.tx, user_id=call.query.text("user_id"))
    return {"quota_set": quotas.in_detail(_limits(call, scope), used) | {"id": project_id}}


@routes.get("/limits", allow=READER)
def show_limits(call: ComputeCall) -> Json:
    scope = quota.scope_of(call.caller.owner_for(call.query.text("tenant_id")))
    limits, used = _limits(call, scope), call.service.quota.usage(call.tx, scope)
    absolute = {word: limits[name] for word, name in _LIMITS.items()}
    absolute |= {word: used[name] for word, name in _TOTALS.items()}
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: ComputeCall, project_id: str) -> str:
    user = {"user": user_id} if (user_id := call.query.text("user_id")) else {}
    return quota.scope_of(call.caller.owner_for(project_id), **user)


def _limits(call: ComputeCall, scope: str) -> Json:
    return call.service.quota.limits(call.tx, scope)


def _change(call: ComputeCall, scope: str, body: Json) -> None:
    wanted = quotas.wanted(body, _limits(call, quota.DEFAULTS), ["force"])
    if not boolean(body.get("force", False), "force"):
        quotas.require_above_use(wanted, call.service.quota.usage(call.tx, scope))
    call.service.quota.override(call.tx, scope, wanted)


def _change_class(call: ComputeCall, scope: str, body: Json) -> None:
    call.service.quota.override(call.tx, scope, quotas.wanted(body, _limits(call, quota.DEFAULTS)))


add_routes(
    routes.add, "/os-", scope_of=_scope, limits=_limits, change=_change, change_class=_change_class
)
