from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import bodies, filters
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.share import adoption, snapshots
from skerry.share import microversions as mv
from skerry.share.api import export_locations
from skerry.share.api.common import NewStatus, ShareCall, inexact, renamed_action, times
from skerry.share.statuses import SNAPSHOT_LIFECYCLE
from skerry.share.tables import EXPORT_LOCATIONS, SHARES, SNAPSHOTS, ExportLocation, Snapshot
from skerry.storage.name_fields import NameChanges

routes = Routes("/v2")

SNAPSHOT = "/snapshots/{snapshot_id}"
_LISTING = Listing(
    SNAPSHOTS,
    ["name", "description", "status", "size", "share_id", "project_id", "user_id"],
    aliases={"display_name": "name", "display_description": "description"},
    filters=filters.versioned(inexact(SNAPSHOTS), since=mv.V2_36, ignored=True),
)


@routes.get("/snapshots", allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(SNAPSHOTS), snapshots.VISIBLE)
    return page.reply(call, "snapshots", [call.summary("snapshots", each) for each in page.rows])


@routes.get("/snapshots/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(SNAPSHOTS), snapshots.VISIBLE)
    return page.reply(call, "snapshots", _views(call, page.rows))


@routes.post("/snapshots", allow=MEMBER, status=202, envelope="snapshot")
def create(call: ShareCall, body: snapshots.NewSnapshot) -> Json:
    return _reply(call, snapshots.create(call, body))


@routes.get(SNAPSHOT, allow=READER, brief=True)
def show(call: ShareCall, snapshot_id: str) -> Json:
    return _reply(call, snapshots.get(call, snapshot_id))


@routes.put(SNAPSHOT, allow=MEMBER, envelope="snapshot")
def update(call: ShareCall, snapshot_id: str, body: NameChanges) -> Json:
    return _reply(call, snapshots.update(call, snapshot_id, body))


@routes.delete(SNAPSHOT, allow=MEMBER, status=202)
def delete(call: ShareCall, snapshot_id: str) -> None:
    snapshots.delete(call, snapshot_id)


@renamed_action(routes, SNAPSHOT, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, snapshot_id: str, body: NewStatus) -> None:
    SNAPSHOT_LIFECYCLE.reset(call.tx, snapshots.get(call, snapshot_id), body.status)


@renamed_action(routes, SNAPSHOT, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, snapshot_id: str) -> None:
    snapshots.delete(call, snapshot_id, force=True)


@routes.post("/snapshots/manage", since=mv.V2_12, allow=ADMIN, status=202)
def manage(call: ShareCall, body: Json) -> Json:
    request = bodies.convert_or_422(body, adoption.ManageSnapshot, "snapshot")
    return _reply(call, adoption.manage_snapshot(call, request))


@routes.action(SNAPSHOT, "unmanage", since=mv.V2_12, allow=ADMIN)
def unmanage(call: ShareCall, snapshot_id: str) -> None:
    adoption.unmanage_snapshot(call, snapshot_id, on_servers=call.at_least(mv.V2_49))


@routes.get(f"{SNAPSHOT}/export-locations", since=mv.V2_32, allow=READER)
def index_export_locations(call: ShareCall, snapshot_id: str) -> Json:
    return export_locations_of(call, _instance_id(call, snapshot_id))


@routes.get(SNAPSHOT + "/export-locations/{location_id}", since=mv.V2_32, allow=READER)
def show_export_location(call: ShareCall, snapshot_id: str, location_id: str) -> Json:
    return export_location_of(call, _instance_id(call, snapshot_id), location_id)


def export_locations_of(call: ShareCall, instance_id: str) -> Json:
    found = EXPORT_LOCATIONS.all(call.tx, instance_id=instance_id)
    return {"share_snapshot_export_locations": [_location(call, each) for each in found]}


def export_location_of(call: ShareCall, instance_id: str, location_id: str) -> Json:
    location = export_locations.get(call, [instance_id], location_id)
    return {"share_snapshot_export_location": _location(call, location) | times(location)}


def _instance_id(call: ShareCall, snapshot_id: str) -> str:
    snapshot = snapshots.get(call, snapshot_id)
    return snapshot.instance_id(SHARES.get(call.tx, snapshot.share_id).instance_id)


def _location(call: ShareCall, location: ExportLocation) -> Json:
    inner = {"share_snapshot_instance_id": location.instance_id, "is_admin_only": False}
    links = call.links("share_snapshot_export_locations", location.id)
    return {"id": location.id, "path": location.path, "links": links, **call.for_admin(inner)}


def _reply(call: ShareCall, snapshot: Snapshot) -> Json:
    return {"snapshot": _views(call, [snapshot])[0]}


def _views(call: ShareCall, rows: Sequence[Snapshot]) -> list[Json]:
    parents = SHARES.grouped(call.tx, "id", (snapshot.share_id for snapshot in rows))
    return [
        call.summary("snapshots", snapshot)
        | {
            "description": snapshot.description,
            "status": snapshot.status,
            "size": snapshot.size,
            "share_id": snapshot.share_id,
            "share_size": snapshot.size,
            "share_proto": parents[snapshot.share_id][0].protocol,
            "created_at": to_microsecond(snapshot.created_at),
            **call.for_admin(call.versioned(since=mv.V2_12, provider_location=snapshot.location)),
            **call.versioned(
                since=mv.V2_17, project_id=snapshot.project_id, user_id=snapshot.user_id
            ),
        }
        for snapshot in rows
    ]
