"""The routes of group snapshots."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import (
    NewStatus,
    VolumeCall,
    cinder_listing,
    substring_filters,
    wants_detail,
)
from skerry.volume.group_snapshots import views
from skerry.volume.group_snapshots.create import NewGroupSnapshot, create_group_snapshot
from skerry.volume.group_snapshots.delete import delete_group_snapshot
from skerry.volume.groups.reset_status import reset_group_status
from skerry.volume.tables import GROUP_SNAPSHOT_LIFECYCLE, GROUP_SNAPSHOTS

routes = Routes("/v3")

_PATH = "/group_snapshots/{group_snapshot_id}"
LISTING = cinder_listing(
    GROUP_SNAPSHOTS,
    ["name", "status", "group_id", "project_id"],
    filters=substring_filters(GROUP_SNAPSHOTS),
)


@routes.get("/group_snapshots", since=mv.GROUP_SNAPSHOTS, allow=READER)
@routes.get("/group_snapshots/detail", since=mv.GROUP_SNAPSHOTS, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detailed = LISTING.page(call, call.scope(GROUP_SNAPSHOTS)), wants_detail(call)
    rows = [views.detail(call, each) if detailed else views.summary(each) for each in page.rows]
    return page.reply(call, "group_snapshots", rows, "group_snapshot_links")


@routes.post(
    "/group_snapshots",
    since=mv.GROUP_SNAPSHOTS,
    allow=MEMBER,
    status=202,
    envelope="group_snapshot",
)
def create(call: VolumeCall, body: NewGroupSnapshot) -> Json:
    created = create_group_snapshot(call, body)
    return {"group_snapshot": views.summary(created) | {"group_type_id": created.group_type_id}}


@routes.get(_PATH, since=mv.GROUP_SNAPSHOTS, allow=READER)
def show(call: VolumeCall, group_snapshot_id: str) -> Json:
    return {"group_snapshot": views.detail(call, call.owned(GROUP_SNAPSHOTS, group_snapshot_id))}


@routes.delete(_PATH, since=mv.GROUP_SNAPSHOTS, allow=MEMBER, status=202)
def delete(call: VolumeCall, group_snapshot_id: str) -> None:
    delete_group_snapshot(call, group_snapshot_id)


@routes.action(_PATH, "reset_status", since=mv.RESET_GROUP_SNAPSHOT_STATUS, allow=ADMIN)
def reset_status(call: VolumeCall, group_snapshot_id: str, body: NewStatus) -> None:
    reset_group_status(call, GROUP_SNAPSHOT_LIFECYCLE, group_snapshot_id, body.status)
