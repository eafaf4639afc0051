from msgspec import Struct

from skerry.core.fields import Json, Text
from skerry.http import filters, metadata_routes
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.storage.name_fields import NameChanges
from skerry.volume import microversions as mv
from skerry.volume import snapshots
from skerry.volume.api import common
from skerry.volume.api.common import SNAPSHOT, NewStatus, VolumeCall
from skerry.volume.labels import Metadata
from skerry.volume.tables import SNAPSHOTS, Snapshot

routes = Routes("/v3")

LISTING = common.listing(
    SNAPSHOTS,
    ["name", "description", "status", "size", "volume_id", "project_id", "user_id"],
    aliases={"display_name": "name"},
    filters={
        **filters.versioned(
            {"metadata": filters.has_pairs(SNAPSHOTS.c.metadata)}, since=mv.V3_22, ignored=True
        ),
        **filters.versioned(common.inexact(SNAPSHOTS), since=mv.V3_34, ignored=True),
    },
)


class Report(Struct):
    status: str
    progress: Text | None = None


@routes.get("/snapshots", allow=READER)
@routes.get("/snapshots/detail", allow=READER)
def index(call: VolumeCall) -> Json:
    page = LISTING.page(call, call.scope(SNAPSHOTS))
    views = [view(call, each, whole=common.in_detail(call)) for each in page.rows]
    return common.counted(call, page, "snapshots", views)


@routes.post("/snapshots", allow=MEMBER, status=202, envelope="snapshot")
def create(call: VolumeCall, body: snapshots.NewSnapshot) -> Json:
    return {"snapshot": view(call, snapshots.create(call, body, attached=call.at_least(mv.V3_66)))}


@routes.get(SNAPSHOT, allow=READER, brief=True)
def show(call: VolumeCall, snapshot_id: str) -> Json:
    return {"snapshot": view(call, call.owned(SNAPSHOTS, snapshot_id), whole=True)}


@routes.put(SNAPSHOT, allow=MEMBER, envelope="snapshot")
def update(call: VolumeCall, snapshot_id: str, body: NameChanges) -> Json:
    return {"snapshot": view(call, snapshots.update(call, snapshot_id, **body.changes))}


@routes.delete(SNAPSHOT, allow=MEMBER, status=202)
def delete(call: VolumeCall, snapshot_id: str) -> None:
    snapshots.delete(call, snapshot_id)


@routes.action(SNAPSHOT, "os-force_delete", allow=ADMIN)
def force_delete(call: VolumeCall, snapshot_id: str) -> None:
    snapshots.delete(call, snapshot_id, force=True)


@routes.action(SNAPSHOT, "os-reset_status", allow=ADMIN)
def reset_status(call: VolumeCall, snapshot_id: str, body: NewStatus) -> None:
    snapshots.reset_status(call, snapshot_id, body.status)


@routes.action(SNAPSHOT, "os-update_snapshot_status", allow=MEMBER)
def report(call: VolumeCall, snapshot_id: str, body: Report) -> None:
    snapshots.report(call, snapshot_id, body.status, body.progress)


metadata_routes.add_routes(
    routes,
    SNAPSHOT,
    Metadata,
    lambda call, snapshot_id: call.owned(SNAPSHOTS, snapshot_id).metadata,
    snapshots.set_metadata,
)


def view(call: VolumeCall, snapshot: Snapshot, *, whole: bool = False) -> Json:
    extensions = {
        "os-extended-snapshot-attributes:progress": snapshot.progress,
        "os-extended-snapshot-attributes:project_id": snapshot.project_id,
    }
    return {
        "id": snapshot.id,
        "name": snapshot.name,
        "description": snapshot.description,
        "status": snapshot.status,
        "size": snapshot.size,
        "volume_id": snapshot.volume_id,
        "metadata": snapshot.metadata,
        "created_at": to_microsecond(snapshot.created_at),
        "updated_at": to_microsecond(snapshot.updated_at),
        **(extensions if whole else {}),
        **call.versioned(since=mv.V3_14, group_snapshot_id=snapshot.group_snapshot_id),
        **call.versioned(since=mv.V3_41, user_id=snapshot.user_id),
        **call.versioned(since=mv.V3_65, consumes_quota=True),
    }
