from functools import partial

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.errors import Forbidden
from skerry.core.fields import Flag, Json, Positive, boolean
from skerry.core.table import Condition
from skerry.http import bodies, filters
from skerry.http.call import Reply
from skerry.http.listing import Listing, Page
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.share import adoption, creation, hints, shares, sizing
from skerry.share import microversions as mv
from skerry.share.api import export_locations, share_views
from skerry.share.api.common import (
    RENAMED,
    NewStatus,
    ShareCall,
    inexact,
    renamed_action,
    require_version,
)
from skerry.share.tables import REPLICAS, SHARE_TYPES, SHARES, Share
from skerry.storage.pools import on_host

routes = Routes("/v2")

SHARE = "/shares/{share_id}"


class NewSize(Struct):
    new_size: Positive
    force: Flag = False


class Revert(Struct):
    snapshot_id: str


def _of_type_with(text: str) -> Condition:
    table = SHARE_TYPES.table
    matching = filters.has_pairs(table.c.extra_specs)(text)
    return SHARES.c.type_id.in_(sa.select(table.c.id).where(matching))


_LISTING = Listing(
    SHARES,
    [
        "name",
        "description",
        "status",
        "size",
        "snapshot_id",
        "share_network_id",
        "project_id",
        "user_id",
    ],
    filters={
        "metadata": filters.has_pairs(SHARES.c.metadata),
        "extra_specs": _of_type_with,
        "is_soft_deleted": lambda text: sa.literal(not boolean(text, "is_soft_deleted")),
        **filters.versioned(
            export_locations.filters(SHARES.c.instance_id), since=mv.V2_35, ignored=True
        ),
        **filters.versioned(inexact(SHARES), since=mv.V2_36, ignored=True),
    },
    aliases={
        "display_name": "name",
        "display_description": "description",
        "share_type_id": "type_id",
        "share_group_id": "group_id",
        "share_proto": "protocol",
        "availability_zone": "zone",
    },
    admin_filters={
        "share_server_id": filters.equals(SHARES.c.share_server_id),
        "host": partial(on_host, SHARES.c.pool),
    },
    sort_aliases={"host": "pool", "availability_zone_id": "zone"},
)


@routes.get("/shares", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return _list(call, page, [call.summary("shares", share) for share in page.rows])


@routes.get("/shares/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    return _list(call, page, share_views.views(call, page.rows))


@routes.post("/shares", allow=MEMBER, envelope="share")
def create(call: ShareCall, body: creation.NewShare) -> Json:
    given = body.scheduler_hints or hints.Hints()
    require_version(call, mv.V2_65, same_host=given.same_host, different_host=given.different_host)
    require_version(call, mv.V2_67, only_host=given.only_host)
    return share_views.reply(
        call, creation.create(call, body, type_limits_zones=call.at_least(mv.V2_48))
    )


@routes.get(SHARE, allow=READER, brief=True)
def show(call: ShareCall, share_id: str) -> Json:
    return share_views.reply(call, shares.get(call, share_id))


@routes.put(SHARE, allow=MEMBER, envelope="share")
def update(call: ShareCall, share_id: str, body: shares.ShareChanges) -> Json:
    return share_views.reply(call, shares.update(call, share_id, body))


@routes.delete(SHARE, allow=MEMBER, status=202)
def delete(call: ShareCall, share_id: str) -> None:
    shares.delete(call, share_id, group_id=call.query.text("share_group_id"))


@renamed_action(routes, SHARE, "extend", allow=MEMBER)
def extend(call: ShareCall, share_id: str, body: NewSize) -> None:
    force = call.at_least(mv.V2_64) and boolean(body.force, "force")
    sizing.extend(call, share_id, body.new_size, force=force)


@renamed_action(routes, SHARE, "shrink", allow=MEMBER)
def shrink(call: ShareCall, share_id: str, body: NewSize) -> None:
    sizing.shrink(call, share_id, body.new_size)


@routes.action(SHARE, "revert", since=mv.V2_27, allow=MEMBER)
def revert(call: ShareCall, share_id: str, body: Revert) -> None:
    sizing.revert(call, share_id, body.snapshot_id)


@renamed_action(routes, SHARE, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, share_id: str, body: NewStatus) -> None:
    shares.reset_status(call, call.owned(SHARES, share_id), body.status)


@renamed_action(routes, SHARE, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, share_id: str) -> None:
    shares.delete(call, share_id, force=True)


@routes.post("/os-share-manage", until=RENAMED, allow=ADMIN)
@routes.post("/shares/manage", since=RENAMED, allow=ADMIN)
def manage(call: ShareCall, body: Json) -> Reply:
    share = adoption.manage_share(call, bodies.convert_or_422(body, adoption.ManageShare, "share"))
    return Reply(share_views.reply(call, share), 202 if call.service.blueprint_replies else 200)


@routes.post("/os-share-unmanage/{share_id}/unmanage", until=RENAMED, allow=ADMIN, status=202)
@routes.action(SHARE, "unmanage", since=RENAMED, allow=ADMIN)
def unmanage(call: ShareCall, share_id: str) -> None:
    adoption.unmanage_share(call, share_id, on_servers=call.at_least(mv.V2_49))


@routes.get(f"{SHARE}/export_locations", since=mv.V2_9, allow=READER)
def index_export_locations(call: ShareCall, share_id: str) -> Json:
    return export_locations.index(call, _exported(call, share_id))


@routes.get(SHARE + "/export_locations/{location_id}", since=mv.V2_9, allow=READER)
def show_export_location(call: ShareCall, share_id: str, location_id: str) -> Json:
    return export_locations.show(call, _exported(call, share_id), location_id)


def _exported(call: ShareCall, share_id: str) -> list[str]:
    """Return the instances whose export locations count as the share's."""
    share = SHARES.get(call.tx, share_id)
    if not (share.is_public or call.caller.may_access(share)):
        raise Forbidden(f"Share {share.id} belongs to another project.")
    if call.at_least(mv.V2_47):
        return [share.instance_id]
    secondary = REPLICAS.all(call.tx, share_id=share.id, migration=None)
    return [share.instance_id, *(replica.id for replica in secondary)]


def _page(call: ShareCall) -> Page[Share]:
    for name in call.query.values.keys() & _LISTING.admin_filters:
        call.caller.require_admin(f"filter by '{name}'")
    scope = call.scope(SHARES)
    return _LISTING.page(
        call, scope | SHARES.c.is_public if call.query.flag("is_public") else scope
    )


def _list(call: ShareCall, page: Page[Share], views: list[Json]) -> Json:
    counted = call.at_least(mv.V2_42) and call.query.flag("with_count")
    return page.reply(call, "shares", views) | ({"count": page.total()} if counted else {})
