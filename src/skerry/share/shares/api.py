"""The routes that list, create, show, change, delete and manage shares."""

from functools import partial

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.table import Condition, stable_id
from skerry.http import bodies, filters
from skerry.http.call import Reply
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import (
    SHARE_PATH,
    ShareCall,
    count_field,
    is_too_early_for,
    like_filters,
)
from skerry.share.metadata import add_metadata_routes
from skerry.share.scheduler.hints import HINT_KEYS
from skerry.share.servers.create import require_buildable
from skerry.share.shares.create import NewShare, create_share
from skerry.share.shares.delete import delete_share
from skerry.share.shares.lookup import get_own_share, get_share
from skerry.share.shares.manage import ManageShare, manage_share
from skerry.share.shares.update import ShareChanges, update_share
from skerry.share.shares.views import share_reply, share_views
from skerry.share.tables import EXPORT_LOCATIONS, SHARE_TYPES, SHARES, Share
from skerry.storage.pools import on_host

routes = Routes("/v2")


def _by_extra_specs(text: str) -> Condition:
    table = SHARE_TYPES.table
    matching = filters.has_pairs(table.c.extra_specs)(text)
    return SHARES.c.type_id.in_(sa.select(table.c.id).where(matching))


def _by_export_location(column: str) -> Filter:
    exported = sa.select(EXPORT_LOCATIONS.c.instance_id)
    return lambda text: SHARES.c.instance_id.in_(exported.where(EXPORT_LOCATIONS.c[column] == text))


_LISTING = Listing(
    SHARES,
    [
        "name",
        "description",
        "status",
        "size",
        "snapshot_id",
        "source_backup_id",
        "share_network_id",
        "project_id",
        "user_id",
    ],
    filters={
        "metadata": filters.has_pairs(SHARES.c.metadata),
        "extra_specs": _by_extra_specs,
        **filters.versioned(
            {"mount_point_name": filters.equals(SHARES.c.mount_point_name)},
            since=mv.MOUNT_POINT_NAME,
            ignored=True,
        ),
        **filters.versioned(
            {"encryption_key_ref": lambda _: sa.false()}, since=mv.ENCRYPTION_KEY_REF, ignored=True
        ),
        **filters.versioned(
            {
                "export_location_id": _by_export_location("id"),
                "export_location_path": _by_export_location("path"),
            },
            since=mv.EXPORT_LOCATION_FILTERS,
            ignored=True,
        ),
        **like_filters(SHARES),
    },
    aliases={
        "display_name": "name",
        "display_description": "description",
        "share_type_id": "type_id",
        "share_group_id": "group_id",
        "share_proto": "protocol",
    },
    admin_filters={
        "share_server_id": filters.equals(SHARES.c.share_server_id),
        "host": partial(on_host, SHARES.c.pool),
    },
    sort_aliases={"host": "pool", "availability_zone": "zone", "availability_zone_id": "zone"},
)


@routes.get("/shares", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return _page_reply(call, page, [call.summary("shares", share) for share in page.rows])


@routes.get("/shares/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    return _page_reply(call, page, share_views(call, page.rows))


@routes.post("/shares", allow=MEMBER, envelope="share")
def create(call: ShareCall, body: NewShare) -> Json:
    share = create_share(call, body, check_type_zones=call.at_least(mv.TYPE_ZONES))
    if call.at_least(mv.MULTIPLE_SUBNETS):
        require_buildable(call.service, call.tx, share.share_server_id)
    return share_reply(call, share)


@routes.get(SHARE_PATH, allow=READER)
def show(call: ShareCall, share_id: str) -> Json:
    return share_reply(call, get_share(call, share_id))


@routes.put(SHARE_PATH, allow=MEMBER, envelope="share")
def update(call: ShareCall, share_id: str, body: ShareChanges) -> Json:
    return share_reply(call, update_share(call, share_id, body))


@routes.delete(SHARE_PATH, allow=MEMBER, status=202)
def delete(call: ShareCall, share_id: str) -> None:
    delete_share(call, share_id, group_id=call.query.text("share_group_id"))


@routes.post("/os-share-manage", until=mv.NO_OS_PREFIX, allow=ADMIN)
@routes.post("/shares/manage", since=mv.NO_OS_PREFIX, allow=ADMIN)
def manage(call: ShareCall, body: Json) -> Reply:
    request = bodies.convert_or_422(body, ManageShare, "share", version=call.version)
    share = manage_share(call, request)
    return Reply(share_reply(call, share), 202 if call.service.blueprint_replies else 200)


add_metadata_routes(
    routes,
    SHARE_PATH,
    lambda call, share_id: get_share(call, share_id).metadata,
    lambda call, share_id, wanted: SHARES.update(
        call.tx, get_own_share(call, share_id), metadata=wanted
    ),
    admin_keys=HINT_KEYS,
)


def _page(call: ShareCall) -> Page[Share]:
    for name in call.query.values.keys() & _LISTING.admin_filters:
        call.caller.require_admin(f"filter by '{name}'")
    scope = call.scope(SHARES)
    # With a plain IS NULL, SQLite would use this column's index, and then sort every share.
    is_in_bin = SHARES.c.purge_at.is_not(None).is_(call.query.flag("is_soft_deleted"))
    where = []
    zone = call.query.text("availability_zone")
    if zone and not is_too_early_for(call, mv.SHARES_BY_ZONE):
        names = {stable_id(name): name for name in call.service.pools.zones}
        where.append(SHARES.c.zone == names.get(zone, zone))
    return _LISTING.page(
        call,
        *where,
        scope | SHARES.c.is_public if call.query.flag("is_public") else scope,
        is_in_bin,
    )


def _page_reply(call: ShareCall, page: Page[Share], views: list[Json]) -> Json:
    return page.reply(call, "shares", views) | count_field(call, page, mv.SHARE_COUNT)
