from msgspec import Struct, field

from skerry.core.fields import Flag, Json, boolean
from skerry.http import filters
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.volume import groups
from skerry.volume import microversions as mv
from skerry.volume.api import common
from skerry.volume.api.common import NewStatus, VolumeCall
from skerry.volume.tables import GROUP_LIFECYCLE, GROUPS, VOLUMES, Group, GroupSnapshot

routes = Routes("/v3")

GROUP = "/groups/{group_id}"
LISTING = common.listing(
    GROUPS,
    ["name", "status", "project_id"],
    filters=filters.versioned(common.inexact(GROUPS), since=mv.V3_34, ignored=True),
)


class Delete(Struct):
    with_volumes: Flag = field(name="delete-volumes", default=False)


@routes.get("/groups", since=mv.V3_13, allow=READER)
@routes.get("/groups/detail", since=mv.V3_13, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detail = LISTING.page(call, call.scope(GROUPS)), common.in_detail(call)
    views = [_view(call, each) if detail else summary(each) for each in page.rows]
    return page.reply(call, "groups", views)


@routes.post("/groups", since=mv.V3_13, allow=MEMBER, status=202, envelope="group")
def create(call: VolumeCall, body: groups.NewGroup) -> Json:
    return {"group": summary(groups.create(call, body))}


@routes.action("/groups", "create-from-src", since=mv.V3_14, allow=MEMBER)
def create_from_source(call: VolumeCall, body: groups.GroupFromSource) -> Json:
    return {"group": summary(groups.create_from_source(call, body))}


@routes.get(GROUP, since=mv.V3_13, allow=READER)
def show(call: VolumeCall, group_id: str) -> Json:
    return {"group": _view(call, call.owned(GROUPS, group_id))}


@routes.put(GROUP, since=mv.V3_13, allow=MEMBER, status=202, envelope="group")
def update(call: VolumeCall, group_id: str, body: groups.GroupChanges) -> None:
    groups.update(call, group_id, body)


@routes.action(GROUP, "delete", since=mv.V3_13, allow=MEMBER)
def delete(call: VolumeCall, group_id: str, body: Delete) -> None:
    groups.delete(call, group_id, with_volumes=boolean(body.with_volumes, "delete-volumes"))


@routes.action(GROUP, "reset_status", since=mv.V3_20, allow=ADMIN)
def reset_status(call: VolumeCall, group_id: str, body: NewStatus) -> None:
    groups.reset_status(call, GROUP_LIFECYCLE, group_id, body.status)


def summary(record: Group | GroupSnapshot) -> Json:
    return {"id": record.id, "name": record.name}


def details(call: VolumeCall, record: Group | GroupSnapshot) -> Json:
    return summary(record) | {
        "description": record.description,
        "status": record.status,
        "created_at": to_microsecond(record.created_at),
        **call.for_admin(call.versioned(since=mv.V3_58, project_id=record.project_id)),
    }


def _view(call: VolumeCall, group: Group) -> Json:
    view = details(call, group) | {
        "group_type": group.group_type_id,
        "volume_types": group.type_ids,
        "availability_zone": group.zone or "",
        **call.versioned(
            since=mv.V3_14,
            group_snapshot_id=group.group_snapshot_id,
            source_group_id=group.source_group_id,
        ),
        **call.versioned(since=mv.V3_38, replication_status="disabled"),
    }
    if call.at_least(mv.V3_25) and call.query.flag("list_volume"):
        view["volumes"] = [volume.id for volume in VOLUMES.all(call.tx, group_id=group.id)]
    return view
