"""Each snapshot on each instance of its share, for administrators."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.share import microversions as mv
from skerry.share.api import snapshots
from skerry.share.api.common import NewStatus, ShareCall, times
from skerry.share.snapshots import VISIBLE
from skerry.share.statuses import SNAPSHOT_LIFECYCLE
from skerry.share.tables import SHARES, SNAPSHOTS

routes = Routes("/v2")
_INSTANCE = "/snapshot-instances/{instance_id}"


@routes.get("/snapshot-instances", since=mv.V2_19, allow=ADMIN)
def index_of_snapshots(call: ShareCall) -> Json:
    keys = ("id", "snapshot_id", "status")
    found = index_of_snapshots_in_detail(call)["snapshot_instances"]
    return {"snapshot_instances": [{key: view[key] for key in keys} for view in found]}


@routes.get("/snapshot-instances/detail", since=mv.V2_19, allow=ADMIN)
def index_of_snapshots_in_detail(call: ShareCall) -> Json:
    views = _snapshot_views(call)
    return {
        "snapshot_instances": [view for view in views if call.query.admits(view, "snapshot_id")]
    }


@routes.get(_INSTANCE, since=mv.V2_19, allow=ADMIN)
def show_of_snapshot(call: ShareCall, instance_id: str) -> Json:
    return {"snapshot_instance": _snapshot_view(call, instance_id)}


@routes.action(_INSTANCE, "reset_status", since=mv.V2_19, allow=ADMIN)
def reset_snapshot_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    snapshot = SNAPSHOTS.get(call.tx, _snapshot_view(call, instance_id)["snapshot_id"])
    SNAPSHOT_LIFECYCLE.reset(call.tx, snapshot, body.status)


@routes.get(f"{_INSTANCE}/export-locations", since=mv.V2_32, allow=ADMIN)
def index_snapshot_export_locations(call: ShareCall, instance_id: str) -> Json:
    return snapshots.export_locations_of(call, _snapshot_view(call, instance_id)["id"])


@routes.get(_INSTANCE + "/export-locations/{location_id}", since=mv.V2_32, allow=ADMIN)
def show_snapshot_export_location(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return snapshots.export_location_of(call, _snapshot_view(call, instance_id)["id"], location_id)


def _snapshot_view(call: ShareCall, instance_id: str) -> Json:
    for view in _snapshot_views(call):
        if view["id"] == instance_id:
            return view
    raise NotFound(f"Snapshot instance {instance_id} could not be found.")


def _snapshot_views(call: ShareCall) -> list[Json]:
    found = SNAPSHOTS.all(call.tx, VISIBLE)
    parents = SHARES.grouped(call.tx, "id", (snapshot.share_id for snapshot in found))
    return [
        {
            "id": snapshot.instance_id(instance_id),
            "snapshot_id": snapshot.id,
            "share_id": share.id,
            "share_instance_id": instance_id,
            "status": snapshot.status,
            "progress": "100%" if instance_id in snapshot.copies else "0%",
            "provider_location": snapshot.copies.get(instance_id, snapshot.location),
            **times(snapshot),
        }
        for snapshot in found
        for share in parents[snapshot.share_id]
        for instance_id in dict.fromkeys([share.instance_id, *snapshot.copies])
    ]
