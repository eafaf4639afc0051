"""The routes of snapshots."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http import filters, metadata_routes
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.storage.name_fields import NameChanges
from skerry.volume import microversions as mv
from skerry.volume.api_common import (
    NewStatus,
    VolumeCall,
    cinder_listing,
    reply_with_count,
    substring_filters,
    wants_detail,
)
from skerry.volume.metadata import Metadata
from skerry.volume.snapshots import views
from skerry.volume.snapshots.create import NewSnapshot, create_snapshot
from skerry.volume.snapshots.delete import delete_snapshot
from skerry.volume.snapshots.manage import ManageSnapshot, manage_snapshot
from skerry.volume.snapshots.reset_status import (
    StatusUpdate,
    reset_snapshot_status,
    update_snapshot_status,
)
from skerry.volume.snapshots.unmanage import unmanage_snapshot
from skerry.volume.snapshots.update import set_snapshot_metadata, update_snapshot
from skerry.volume.tables import SNAPSHOTS, VOLUMES

routes = Routes("/v3")

_PATH = "/snapshots/{snapshot_id}"
LISTING = cinder_listing(
    SNAPSHOTS,
    ["name", "description", "status", "size", "volume_id", "project_id", "user_id"],
    aliases={"display_name": "name"},
    filters={
        **filters.versioned(
            {"metadata": filters.has_pairs(SNAPSHOTS.c.metadata)},
            since=mv.SNAPSHOT_METADATA_FILTER,
            ignored=True,
        ),
        **substring_filters(SNAPSHOTS),
        **filters.versioned(
            {"consumes_quota": filters.always(True)}, since=mv.CONSUMES_QUOTA, ignored=True
        ),
        "availability_zone": lambda zone: SNAPSHOTS.c.volume_id.in_(
            sa.select(VOLUMES.c.id).where(VOLUMES.c.zone == zone)
        ),
    },
)


@routes.get("/snapshots", allow=READER)
@routes.get("/snapshots/detail", allow=READER)
def index(call: VolumeCall) -> Json:
    page = LISTING.page(call, call.scope(SNAPSHOTS))
    view = views.detail if wants_detail(call) else views.summary
    return reply_with_count(call, page, "snapshots", [view(call, each) for each in page.rows])


@routes.post("/snapshots", allow=MEMBER, status=202, envelope="snapshot")
def create(call: VolumeCall, body: NewSnapshot) -> Json:
    snapshot = create_snapshot(call, body, allow_in_use=call.at_least(mv.SNAPSHOT_IN_USE))
    return {"snapshot": views.summary(call, snapshot)}


@routes.get(_PATH, allow=READER)
def show(call: VolumeCall, snapshot_id: str) -> Json:
    return {"snapshot": views.detail(call, call.owned(SNAPSHOTS, snapshot_id))}


@routes.put(_PATH, allow=MEMBER, envelope="snapshot")
def update(call: VolumeCall, snapshot_id: str, body: NameChanges) -> Json:
    return {"snapshot": views.summary(call, update_snapshot(call, snapshot_id, **body.changes))}


@routes.delete(_PATH, allow=MEMBER, status=202)
def delete(call: VolumeCall, snapshot_id: str) -> None:
    delete_snapshot(call, snapshot_id)


@routes.action(_PATH, "os-force_delete", allow=ADMIN)
def force_delete(call: VolumeCall, snapshot_id: str) -> None:
    delete_snapshot(call, snapshot_id, force=True)


@routes.post("/os-snapshot-manage", allow=ADMIN, status=202, envelope="snapshot")
@routes.post(
    "/manageable_snapshots",
    since=mv.MANAGEABLE_RESOURCES,
    allow=ADMIN,
    status=202,
    envelope="snapshot",
)
def manage(call: VolumeCall, body: ManageSnapshot) -> Json:
    return {"snapshot": views.summary(call, manage_snapshot(call, body))}


@routes.action(_PATH, "os-unmanage", allow=ADMIN)
def unmanage(call: VolumeCall, snapshot_id: str) -> None:
    unmanage_snapshot(call, snapshot_id)


@routes.action(_PATH, "os-reset_status", allow=ADMIN)
def reset_status(call: VolumeCall, snapshot_id: str, body: NewStatus) -> None:
    reset_snapshot_status(call, snapshot_id, body.status)


@routes.action(_PATH, "os-update_snapshot_status", allow=MEMBER)
def update_status(call: VolumeCall, snapshot_id: str, body: StatusUpdate) -> None:
    update_snapshot_status(call, snapshot_id, body)


metadata_routes.add_routes(
    routes,
    _PATH,
    Metadata,
    lambda call, snapshot_id: call.owned(SNAPSHOTS, snapshot_id).metadata,
    set_snapshot_metadata,
)
