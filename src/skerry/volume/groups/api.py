"""The routes of groups."""

from skerry.core.fields import Json, boolean
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import (
    GROUP_PATH,
    NewStatus,
    VolumeCall,
    cinder_listing,
    substring_filters,
    wants_detail,
)
from skerry.volume.groups import views
from skerry.volume.groups.create import (
    GroupFromSource,
    NewGroup,
    create_group,
    create_group_from_source,
)
from skerry.volume.groups.delete import Delete, delete_group
from skerry.volume.groups.reset_status import reset_group_status
from skerry.volume.groups.update import GroupChanges, update_group
from skerry.volume.tables import GROUP_LIFECYCLE, GROUPS

routes = Routes("/v3")

LISTING = cinder_listing(
    GROUPS, ["name", "status", "project_id"], filters=substring_filters(GROUPS)
)


@routes.get("/groups", since=mv.GROUPS, allow=READER)
@routes.get("/groups/detail", since=mv.GROUPS, allow=READER)
def index(call: VolumeCall) -> Json:
    page, detailed = LISTING.page(call, call.scope(GROUPS)), wants_detail(call)
    rows = [views.detail(call, each) if detailed else views.summary(each) for each in page.rows]
    return page.reply(call, "groups", rows, "group_links")


@routes.post("/groups", since=mv.GROUPS, allow=MEMBER, status=202, envelope="group")
def create(call: VolumeCall, body: NewGroup) -> Json:
    return {"group": views.summary(create_group(call, body))}


@routes.action("/groups", "create-from-src", since=mv.GROUP_SNAPSHOTS, allow=MEMBER)
def create_from_source(call: VolumeCall, body: GroupFromSource) -> Json:
    return {"group": views.summary(create_group_from_source(call, body))}


@routes.get(GROUP_PATH, since=mv.GROUPS, allow=READER)
def show(call: VolumeCall, group_id: str) -> Json:
    return {"group": views.detail(call, call.owned(GROUPS, group_id))}


@routes.put(GROUP_PATH, since=mv.GROUPS, allow=MEMBER, status=202, envelope="group")
def update(call: VolumeCall, group_id: str, body: GroupChanges) -> None:
    update_group(call, group_id, body)


@routes.action(GROUP_PATH, "delete", since=mv.GROUPS, allow=MEMBER)
def delete(call: VolumeCall, group_id: str, body: Delete) -> None:
    delete_group(call, group_id, with_volumes=boolean(body.with_volumes, "delete-volumes"))


@routes.action(GROUP_PATH, "reset_status", since=mv.RESET_GROUP_STATUS, allow=ADMIN)
def reset_status(call: VolumeCall, group_id: str, body: NewStatus) -> None:
    reset_group_status(call, GROUP_LIFECYCLE, group_id, body.status)
