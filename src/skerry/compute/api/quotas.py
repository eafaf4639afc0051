from skerry.compute.api.common import ComputeCall
from skerry.compute.tables import KEY_PAIRS
from skerry.core import quota
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Limit, boolean
from skerry.core.quota import UNLIMITED
from skerry.http import bodies
from skerry.http.routes import ADMIN, READER, Routes

routes = Routes("/v2.1")

_SET, _CLASS = "/os-quota-sets/{project_id}", "/os-quota-class-sets/{name}"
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
    limits = _limits(call, scope)
    detail = {key: {"limit": limits[key], "in_use": used[key], "reserved": 0} for key in limits}
    return {"quota_set": detail | {"id": project_id}}


@routes.get(f"{_SET}/defaults", allow=READER)
def show_defaults(call: ComputeCall, project_id: str) -> Json:
    return {"quota_set": _limits(call, quota.DEFAULTS) | {"id": project_id}}


@routes.put(_SET, allow=ADMIN, envelope="quota_set")
def update(call: ComputeCall, project_id: str, body: Json) -> Json:
    scope, force = _scope(call, project_id), boolean(body.pop("force", False), "force")
    wanted = _wanted(call, body)
    used = call.service.quota.usage(call.tx, scope)
    for name, limit in wanted.items():
        if not force and UNLIMITED != limit < used[name]:
            raise Invalid(f"{used[name]} {name} are in use, so a limit of {limit} needs 'force'.")
    call.service.quota.override(call.tx, scope, wanted)
    return {"quota_set": _limits(call, scope)}


@routes.delete(_SET, allow=ADMIN, status=202)
def reset(call: ComputeCall, project_id: str) -> None:
    call.service.quota.reset(call.tx, _scope(call, project_id))


@routes.get(_CLASS, allow=ADMIN)
def show_class(call: ComputeCall, name: str) -> Json:
    return {"quota_class_set": _limits(call, f"class:{name}") | {"id": name}}


@routes.put(_CLASS, allow=ADMIN, envelope="quota_class_set")
def update_class(call: ComputeCall, name: str, body: Json) -> Json:
    call.service.quota.override(call.tx, f"class:{name}", _wanted(call, body))
    return {"quota_class_set": _limits(call, f"class:{name}")}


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


def _wanted(call: ComputeCall, body: Json) -> dict[str, int]:
    known = _limits(call, quota.DEFAULTS)
    if unknown := sorted(body.keys() - known.keys()):
        raise Invalid(f"There is no quota '{unknown[0]}' here. These are: {', '.join(known)}.")
    return {name: bodies.convert(body, Limit, name) for name in body}
