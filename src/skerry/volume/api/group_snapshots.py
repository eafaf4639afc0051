from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.volume import group_snapshots, groups
from skerry.volume import microversions as mv
from skerry.volume.api import common
from skerry.volume.api.common import NewStatus, VolumeCall
from skerry.volume.api.groups import details, summary
from skerry.volume.tables import GROUP_SNAPSHOT_LIFECYCLE, GROUP_SNAPSHOTS, GroupSnapshot

routes = Routes("/v3")

_SNAPSHOT = "/group_snapshots/{group_snapshot_id}"
LISTING = common.listing(
    GROUP_SNAPSHOTS,
    ["name", "status", "group_id", "project_id"],
    filters=filters.versioned(common.inexact(GROUP_SNAPSHOTS), since=mv.V3_34, ignored=True),
)


@routes.get("/group_snapshots", since=mv.V3_14, allow=READER)
@routes.get("/group_snapshots/detail", since=mv.V3_14, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detail = LISTING.page(call, call.scope(GROUP_SNAPSHOTS)), common.in_detail(call)
    views = [_view(call, each) if detail else summary(each) for each in page.rows]
    return page.reply(call, "group_snapshots", views)


@routes.post(
    "/group_snapshots", since=mv.V3_14, allow=MEMBER, status=202, envelope="group_snapshot"
)
def create(call: VolumeCall, body: group_snapshots.NewGroupSnapshot) -> Json:
    made = group_snapshots.create(call, body)
    return {"group_snapshot": summary(made) | {"group_type_id": made.group_type_id}}


@routes.get(_SNAPSHOT, since=mv.V3_14, allow=READER)
def show(call: VolumeCall, group_snapshot_id: str) -> Json:
    return {"group_snapshot": _view(call, call.owned(GROUP_SNAPSHOTS, group_snapshot_id))}


@routes.delete(_SNAPSHOT, since=mv.V3_14, allow=MEMBER, status=202)
def delete(call: VolumeCall, group_snapshot_id: str) -> None:
    group_snapshots.delete(call, group_snapshot_id)


@routes.action(_SNAPSHOT, "reset_status", since=mv.V3_19, allow=ADMIN)
def reset_status(call: VolumeCall, group_snapshot_id: str, body: NewStatus) -> None:
    groups.reset_status(call, GROUP_SNAPSHOT_LIFECYCLE, group_snapshot_id, body.status)


def _view(call: VolumeCall, whole: GroupSnapshot) -> Json:
    return details(call, whole) | {"group_id": whole.group_id, "group_type_id": whole.group_type_id}
