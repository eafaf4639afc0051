from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.volume import adoption
from skerry.volume import microversions as mv
from skerry.volume.api import common, snapshots, volume_views
from skerry.volume.api.common import SNAPSHOT, VOLUME, VolumeCall

routes = Routes("/v3")


@routes.post("/os-volume-manage", allow=ADMIN, status=202, envelope="volume")
@routes.post("/manageable_volumes", since=mv.V3_8, allow=ADMIN, status=202, envelope="volume")
def manage_volume(call: VolumeCall, body: adoption.ManageVolume) -> Json:
    return volume_views.reply(call, adoption.manage_volume(call, body))


@routes.post("/os-snapshot-manage", allow=ADMIN, status=202, envelope="snapshot")
@routes.post("/manageable_snapshots", since=mv.V3_8, allow=ADMIN, status=202, envelope="snapshot")
def manage_snapshot(call: VolumeCall, body: adoption.ManageSnapshot) -> Json:
    return {"snapshot": snapshots.view(call, adoption.manage_snapshot(call, body))}


@routes.action(VOLUME, "os-unmanage", allow=ADMIN)
def unmanage_volume(call: VolumeCall, volume_id: str) -> None:
    adoption.unmanage_volume(call, volume_id)


@routes.action(SNAPSHOT, "os-unmanage", allow=ADMIN)
def unmanage_snapshot(call: VolumeCall, snapshot_id: str) -> None:
    adoption.unmanage_snapshot(call, snapshot_id)


@routes.get("/os-volume-manage", allow=ADMIN)
@routes.get("/os-volume-manage/detail", allow=ADMIN)
@routes.get("/manageable_volumes", since=mv.V3_8, allow=ADMIN)
@routes.get("/manageable_volumes/detail", since=mv.V3_8, allow=ADMIN)
def index_manageable_volumes(call: VolumeCall) -> Json:
    return {"manageable-volumes": _manageable(call)}


@routes.get("/os-snapshot-manage", allow=ADMIN)
@routes.get("/os-snapshot-manage/detail", allow=ADMIN)
@routes.get("/manageable_snapshots", since=mv.V3_8, allow=ADMIN)
@routes.get("/manageable_snapshots/detail", since=mv.V3_8, allow=ADMIN)
def index_manageable_snapshots(call: VolumeCall) -> Json:
    """A file does not say what it is a snapshot of, so any can be managed as one."""
    return {"manageable-snapshots": [row | {"source_reference": None} for row in _manageable(call)]}


def _manageable(call: VolumeCall) -> list[Json]:
    if not (host := call.query.text("host")):
        raise Invalid("Give the 'host' whose unmanaged disks are to be listed.")
    pool = adoption.pool_at(call.service, host)
    found = adoption.manageable(call, pool)
    reasons = adoption.objections(call, pool, found)
    more = dict.fromkeys(("cinder_id", "extra_info"))
    return [
        {"reference": {"source-name": name}, "size": size, "safe_to_manage": not reasons[name]}
        | ({"reason_not_safe": reasons[name]} | more if common.in_detail(call) else {})
        for name, size in found.items()
    ]
