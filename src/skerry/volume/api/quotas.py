from skerry.core import quota
from skerry.core.fields import Json
from skerry.http.quota_routes import add_routes
from skerry.http.quotas import in_detail, wanted
from skerry.http.routes import READER, Routes
from skerry.volume import microversions as mv
from skerry.volume import quotas
from skerry.volume.api.common import VolumeCall

routes = Routes("/v3")

_SET = "/os-quota-sets/{project_id}"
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
        limits = in_detail(limits, quotas.usage(call, scope))
    return {"quota_set": limits | {"id": project_id}}


@routes.get("/limits", allow=READER)
def show_limits(call: VolumeCall) -> Json:
    scope = _scope(call, call.query.text("project_id") if call.at_least(mv.V3_39) else None)
    limits, used = quotas.limits(call, scope), quotas.usage(call, scope)
    absolute: Json = {}
    for name, (most, in_use) in _IN_LIMITS.items():
        absolute |= {most: limits[name], in_use: used[name]}
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: VolumeCall, project_id: str | None) -> str:
    return quota.scope_of(call.caller.owner_for(project_id))


def _change(call: VolumeCall, scope: str, body: Json) -> None:
    quotas.update(call, scope, wanted(body, quotas.limits(call, scope), _NOT_LIMITS))


add_routes(
    routes.add,
    "/os-",
    scope_of=_scope,
    limits=quotas.limits,
    change=_change,
    change_class=_change,
    reset_status=200,
)
