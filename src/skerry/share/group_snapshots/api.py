"""The routes of group snapshots."""

from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall
from skerry.share.group_snapshots.create import NewGroupSnapshot, create_group_snapshot
from skerry.share.group_snapshots.delete import delete_group_snapshot
from skerry.share.group_snapshots.views import group_snapshot_reply, group_snapshot_views
from skerry.share.tables import GROUP_SNAPSHOT_LIFECYCLE, GROUP_SNAPSHOTS
from skerry.storage.name_fields import NameChanges

routes = Routes("/v2")

_LINKS = "share_group_snapshot_links"
_SNAPSHOT = "/share-group-snapshots/{snapshot_id}"
_LISTING = Listing(
    GROUP_SNAPSHOTS,
    ["name", "description", "status", "project_id"],
    aliases={"share_group_id": "group_id"},
)


@routes.get("/share-group-snapshots", since=mv.SHARE_GROUPS, allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(GROUP_SNAPSHOTS))
    views = [call.summary("share-group-snapshots", each) for each in page.rows]
    return page.reply(call, "share_group_snapshots", views, _LINKS)


@routes.get("/share-group-snapshots/detail", since=mv.SHARE_GROUPS, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(GROUP_SNAPSHOTS))
    return page.reply(call, "share_group_snapshots", group_snapshot_views(call, page.rows), _LINKS)


@routes.post(
    "/share-group-snapshots",
    since=mv.SHARE_GROUPS,
    allow=MEMBER,
    status=202,
    envelope="share_group_snapshot",
)
def create(call: ShareCall, body: NewGroupSnapshot) -> Json:
    return group_snapshot_reply(call, create_group_snapshot(call, body))


@routes.get(_SNAPSHOT, since=mv.SHARE_GROUPS, allow=READER)
def show(call: ShareCall, snapshot_id: str) -> Json:
    return group_snapshot_reply(call, call.owned(GROUP_SNAPSHOTS, snapshot_id))


@routes.get(f"{_SNAPSHOT}/members", since=mv.SHARE_GROUPS, allow=READER)
def index_members(call: ShareCall, snapshot_id: str) -> Json:
    members = show(call, snapshot_id)["share_group_snapshot"]["members"]
    return {"share_group_snapshot_members": members}


@routes.put(_SNAPSHOT, since=mv.SHARE_GROUPS, allow=MEMBER, envelope="share_group_snapshot")
def update(call: ShareCall, snapshot_id: str, body: NameChanges) -> Json:
    group_snapshot = call.owned(GROUP_SNAPSHOTS, snapshot_id)
    return group_snapshot_reply(
        call, GROUP_SNAPSHOTS.update(call.tx, group_snapshot, **body.changes)
    )


@routes.delete(_SNAPSHOT, since=mv.SHARE_GROUPS, allow=MEMBER, status=202)
def delete(call: ShareCall, snapshot_id: str) -> None:
    delete_group_snapshot(call, snapshot_id)


@routes.action(_SNAPSHOT, "reset_status", since=mv.SHARE_GROUPS, allow=ADMIN)
def reset_status(call: ShareCall, snapshot_id: str, body: NewStatus) -> None:
    GROUP_SNAPSHOT_LIFECYCLE.reset(call.tx, call.owned(GROUP_SNAPSHOTS, snapshot_id), body.status)


@routes.action(_SNAPSHOT, "force_delete", since=mv.SHARE_GROUPS, allow=ADMIN)
def force_delete(call: ShareCall, snapshot_id: str) -> None:
    delete_group_snapshot(call, snapshot_id, force=True)
