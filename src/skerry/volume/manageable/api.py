"""The routes that list manageable disks. Those that manage one are with volumes and snapshots."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.manageable import views
from skerry.volume.manageable.lookup import find_pool, list_manageable, reasons_not_safe

routes = Routes("/v3")


@routes.get("/os-volume-manage", allow=ADMIN)
@routes.get("/os-volume-manage/detail", allow=ADMIN)
@routes.get("/manageable_volumes", since=mv.MANAGEABLE_RESOURCES, allow=ADMIN)
@routes.get("/manageable_volumes/detail", since=mv.MANAGEABLE_RESOURCES, allow=ADMIN)
def index_volumes(call: VolumeCall) -> Json:
    return {"manageable-volumes": _list_disks(call)}


@routes.get("/os-snapshot-manage", allow=ADMIN)
@routes.get("/os-snapshot-manage/detail", allow=ADMIN)
@routes.get("/manageable_snapshots", since=mv.MANAGEABLE_RESOURCES, allow=ADMIN)
@routes.get("/manageable_snapshots/detail", since=mv.MANAGEABLE_RESOURCES, allow=ADMIN)
def index_snapshots(call: VolumeCall) -> Json:
    """List the same disks as for volumes, since a file does not say what it is a snapshot of."""
    return {"manageable-snapshots": [row | {"source_reference": None} for row in _list_disks(call)]}


def _list_disks(call: VolumeCall) -> list[Json]:
    if not (host := call.query.text("host")):
        raise Invalid("Give the 'host' whose unmanaged disks are to be listed.")
    pool = find_pool(call.service, host)
    sizes = list_manageable(call, pool)
    reasons = reasons_not_safe(call, pool, sizes)
    return [views.disk(call, name, size, reasons[name]) for name, size in sizes.items()]
