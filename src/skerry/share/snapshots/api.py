"""The routes of snapshots."""

from skerry.core.fields import Json
from skerry.http import bodies, filters
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import (
    SNAPSHOT_PATH,
    NewStatus,
    ShareCall,
    count_field,
    like_filters,
    renamed_action,
)
from skerry.share.metadata import add_metadata_routes, metadata_column
from skerry.share.shares.lookup import get_snapshot
from skerry.share.snapshots.create import NewSnapshot, create_snapshot
from skerry.share.snapshots.delete import delete_snapshot
from skerry.share.snapshots.manage import ManageSnapshot, manage_snapshot
from skerry.share.snapshots.unmanage import unmanage_snapshot
from skerry.share.snapshots.update import update_snapshot
from skerry.share.snapshots.views import snapshot_reply, snapshot_views
from skerry.share.tables import IS_VISIBLE_SNAPSHOT, SNAPSHOT_LIFECYCLE, SNAPSHOTS
from skerry.storage.name_fields import NameChanges

routes = Routes("/v2")

_LINKS = "share_snapshots_links"
_LISTING = Listing(
    SNAPSHOTS,
    ["name", "description", "status", "size", "share_id", "project_id", "user_id"],
    aliases={"display_name": "name", "display_description": "description"},
    filters={
        **like_filters(SNAPSHOTS),
        **filters.versioned(
            {"metadata": filters.has_pairs(SNAPSHOTS.c.metadata)},
            since=mv.SNAPSHOT_METADATA,
            ignored=True,
        ),
    },
)


@routes.get("/snapshots", allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(SNAPSHOTS), IS_VISIBLE_SNAPSHOT)
    views = [call.summary("snapshots", each) for each in page.rows]
    return page.reply(call, "snapshots", views, _LINKS) | count_field(call, page, mv.SNAPSHOT_COUNT)


@routes.get("/snapshots/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(SNAPSHOTS), IS_VISIBLE_SNAPSHOT)
    views = snapshot_views(call, page.rows)
    return page.reply(call, "snapshots", views, _LINKS) | count_field(call, page, mv.SNAPSHOT_COUNT)


@routes.post("/snapshots", allow=MEMBER, status=202, envelope="snapshot")
def create(call: ShareCall, body: NewSnapshot) -> Json:
    return snapshot_reply(call, create_snapshot(call, body))


@routes.get(SNAPSHOT_PATH, allow=READER)
def show(call: ShareCall, snapshot_id: str) -> Json:
    return snapshot_reply(call, get_snapshot(call, snapshot_id))


@routes.put(SNAPSHOT_PATH, allow=MEMBER, envelope="snapshot")
def update(call: ShareCall, snapshot_id: str, body: NameChanges) -> Json:
    return snapshot_reply(call, update_snapshot(call, snapshot_id, body))


@routes.delete(SNAPSHOT_PATH, allow=MEMBER, status=202)
def delete(call: ShareCall, snapshot_id: str) -> None:
    delete_snapshot(call, snapshot_id)


@renamed_action(routes, SNAPSHOT_PATH, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, snapshot_id: str, body: NewStatus) -> None:
    SNAPSHOT_LIFECYCLE.reset(call.tx, get_snapshot(call, snapshot_id), body.status)


@renamed_action(routes, SNAPSHOT_PATH, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, snapshot_id: str) -> None:
    delete_snapshot(call, snapshot_id, force=True)


@routes.post("/snapshots/manage", since=mv.MANAGE_SNAPSHOTS, allow=ADMIN, status=202)
def manage(call: ShareCall, body: Json) -> Json:
    request = bodies.convert_or_422(body, ManageSnapshot, "snapshot", version=call.version)
    return snapshot_reply(call, manage_snapshot(call, request))


@routes.action(SNAPSHOT_PATH, "unmanage", since=mv.MANAGE_SNAPSHOTS, allow=ADMIN)
def unmanage(call: ShareCall, snapshot_id: str) -> None:
    unmanage_snapshot(call, snapshot_id, allow_share_servers=call.at_least(mv.MANAGE_SHARE_SERVERS))


add_metadata_routes(
    routes, SNAPSHOT_PATH, *metadata_column(SNAPSHOTS, get_snapshot), since=mv.SNAPSHOT_METADATA
)
