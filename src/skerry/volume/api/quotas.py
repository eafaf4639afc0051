from skerry.core import quota
from skerry.core.fields import Json, Limit
from skerry.http import bodies
from skerry.http.routes import ADMIN, READER, Routes
from skerry.volume import quotas
from skerry.volume.api.common import VolumeCall

routes = Routes("/v3")

_SET, _CLASS = "/os-quota-sets/{project_id}", "/os-quota-class-sets/{name}"
_NOT_LIMITS = ("tenant_id", "id", "class_name", "skip_validation")
_IN_LIMITS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    "snapshots": ("maxTotalSnapshots", "totalSnapshotsUsed"),
    "backups": ("maxTotalBackups", "totalBackupsUsed"),
    "backup_gigabytes": ("maxTotalBackupGigabytes", "totalBackupGigabytesUsed"),
}


@routes.get(_SET, allow=READER)
def show(call: VolumeCall, project_id: str) -> Json:
    limits: Json = quotas.limits(call, scope := _scope(call, project_id))
    if call.query.flag("usage"):
        used = quotas.usage(call, scope)
        limits = {k: {"limit": limits[k], "in_use": used[k], "reserved": 0} for k in limits}
    return {"quota_set": limits | {"id": project_id}}


@routes.get(f"{_SET}/defaults", allow=READER)
def show_defaults(call: VolumeCall, project_id: str) -> Json:
    return {"quota_set": {**quotas.limits(call, quota.DEFAULTS), "id": project_id}}


@routes.put(_SET, allow=ADMIN, envelope="quota_set")
def update(call: VolumeCall, project_id: str, body: Json) -> Json:
    return {"quota_set": _update(call, _scope(call, project_id), body)}


@routes.delete(_SET, allow=ADMIN)
def reset(call: VolumeCall, project_id: str) -> None:
    call.service.quota.reset(call.tx, _scope(call, project_id))


@routes.get(_CLASS, allow=ADMIN)
def show_class(call: VolumeCall, name: str) -> Json:
    return {"quota_class_set": {**quotas.limits(call, f"class:{name}"), "id": name}}


@routes.put(_CLASS, allow=ADMIN, envelope="quota_class_set")
def update_class(call: VolumeCall, name: str, body: Json) -> Json:
    return {"quota_class_set": _update(call, f"class:{name}", body)}


@routes.get("/limits", allow=READER)
def show_limits(call: VolumeCall) -> Json:
    scope = _scope(call, call.query.text("project_id") if call.at_least("3.39") else None)
    limits, used = quotas.limits(call, scope), quotas.usage(call, scope)
    absolute: Json = {}
    for name, (most, in_use) in _IN_LIMITS.items():
        absolute |= {most: limits[name], in_use: used[name]}
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: VolumeCall, project_id: str | None) -> str:
    return quota.scope_of(call.caller.owner_for(project_id))


def _update(call: VolumeCall, scope: str, body: Json) -> Json:
    names = (name for name in body if name not in _NOT_LIMITS)
    quotas.update(call, scope, {name: bodies.convert(body, Limit, name) for name in names})
    return quotas.limits(call, scope)
