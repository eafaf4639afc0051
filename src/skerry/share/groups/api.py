"""The routes of share groups."""

from functools import partial

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall, like_filters
from skerry.share.groups.create import NewGroup, create_group
from skerry.share.groups.delete import delete_group
from skerry.share.groups.views import group_view
from skerry.share.tables import GROUP_LIFECYCLE, GROUPS
from skerry.storage.name_fields import NameChanges
from skerry.storage.pools import on_host

routes = Routes("/v2")

_GROUP = "/share-groups/{group_id}"
_LISTING = Listing(
    GROUPS,
    ["name", "description", "status", "project_id", "share_network_id"],
    aliases={
        "share_group_type_id": "group_type_id",
        "source_share_group_snapshot_id": "source_id",
        "share_group_snapshot_id": "source_id",
    },
    admin_filters={
        "share_server_id": filters.equals(GROUPS.c.share_server_id),
        "host": partial(on_host, GROUPS.c.pool),
    },
    filters=like_filters(GROUPS),
)


@routes.get("/share-groups", since=mv.SHARE_GROUPS, allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(GROUPS))
    return page.reply(call, "share_groups", [call.summary("share-groups", g) for g in page.rows])


@routes.get("/share-groups/detail", since=mv.SHARE_GROUPS, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(GROUPS))
    return page.reply(call, "share_groups", [group_view(call, group) for group in page.rows])


@routes.post(
    "/share-groups", since=mv.SHARE_GROUPS, allow=MEMBER, status=202, envelope="share_group"
)
def create(call: ShareCall, body: NewGroup) -> Json:
    group = create_group(call, body, check_type_zones=call.at_least(mv.TYPE_ZONES))
    return {"share_group": group_view(call, group)}


@routes.get(_GROUP, since=mv.SHARE_GROUPS, allow=READER)
def show(call: ShareCall, group_id: str) -> Json:
    return {"share_group": group_view(call, call.owned(GROUPS, group_id))}


@routes.put(_GROUP, since=mv.SHARE_GROUPS, allow=MEMBER, envelope="share_group")
def update(call: ShareCall, group_id: str, body: NameChanges) -> Json:
    group = GROUPS.update(call.tx, call.owned(GROUPS, group_id), **body.changes)
    return {"share_group": group_view(call, group)}


@routes.delete(_GROUP, since=mv.SHARE_GROUPS, allow=MEMBER, status=202)
def delete(call: ShareCall, group_id: str) -> None:
    delete_group(call, group_id)


@routes.action(_GROUP, "reset_status", since=mv.SHARE_GROUPS, allow=ADMIN)
def reset_status(call: ShareCall, group_id: str, body: NewStatus) -> None:
    GROUP_LIFECYCLE.reset(call.tx, call.owned(GROUPS, group_id), body.status)


@routes.action(_GROUP, "force_delete", since=mv.SHARE_GROUPS, allow=ADMIN)
def force_delete(call: ShareCall, group_id: str) -> None:
    delete_group(call, group_id, force=True)
