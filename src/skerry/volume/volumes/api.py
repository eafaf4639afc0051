"""The routes that list, create, manage, show, update and delete volumes."""

from functools import partial

import sqlalchemy as sa

from skerry.core.errors import NotFound
from skerry.core.fields import Json, boolean
from skerry.core.table import Condition
from skerry.http import bodies, filters, metadata_routes
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.storage.pools import on_host
from skerry.volume import microversions as mv
from skerry.volume.api_common import (
    VOLUME_PATH,
    VolumeCall,
    cinder_listing,
    reply_with_count,
    substring_filters,
)
from skerry.volume.metadata import Metadata
from skerry.volume.scheduler.hints import Hints
from skerry.volume.tables import VOLUMES
from skerry.volume.volumes import views
from skerry.volume.volumes.create import NewVolume, create_volume
from skerry.volume.volumes.delete import delete_volume
from skerry.volume.volumes.manage import ManageVolume, manage_volume
from skerry.volume.volumes.update import VolumeChanges, set_volume_metadata, update_volume

routes = Routes("/v3")

_HINTS_KEY = "OS-SCH-HNT:scheduler_hints"


def _consumes_quota(text: str) -> Condition:
    return VOLUMES.c.role.is_(None) == sa.literal(boolean(text, "consumes_quota"))


LISTING = cinder_listing(
    VOLUMES,
    [
        "name",
        "description",
        "status",
        "size",
        "bootable",
        "multiattach",
        "project_id",
        "user_id",
        "snapshot_id",
        "source_volid",
    ],
    filters={
        "metadata": filters.has_pairs(VOLUMES.c.metadata),
        **filters.versioned(
            {"glance_metadata": filters.has_pairs(VOLUMES.c.image_metadata)},
            since=mv.IMAGE_METADATA_FILTER,
            ignored=True,
        ),
        **filters.versioned(
            {"group_id": filters.equals(VOLUMES.c.group_id)}, since=mv.GROUP_FILTER, ignored=True
        ),
        **substring_filters(VOLUMES),
        **filters.versioned(
            {name: filters.compared(VOLUMES.c[name]) for name in ("created_at", "updated_at")},
            since=mv.TIME_FILTERS,
            ignored=True,
        ),
        **filters.versioned(
            {"consumes_quota": _consumes_quota}, since=mv.CONSUMES_QUOTA, ignored=True
        ),
    },
    aliases={"availability_zone": "zone", "display_name": "name", "volume_type_id": "type_id"},
    admin_filters={
        "host": partial(on_host, VOLUMES.c.pool),
        "migration_status": filters.equals(VOLUMES.c.migration_status),
    },
)


@routes.get("/volumes", allow=READER)
def index(call: VolumeCall) -> Json:
    if call.path.endswith("/"):
        raise NotFound("The URL gives no volume's id.")
    page = LISTING.page(call, call.scope(VOLUMES))
    return reply_with_count(call, page, "volumes", [call.summary("volumes", v) for v in page.rows])


@routes.get("/volumes/detail", allow=READER)
def index_in_detail(call: VolumeCall) -> Json:
    page = LISTING.page(call, call.scope(VOLUMES))
    return reply_with_count(call, page, "volumes", views.details(call, page.rows))


@routes.get("/volumes/summary", since=mv.VOLUME_SUMMARY, allow=READER)
def show_summary(call: VolumeCall) -> Json:
    return {"volume-summary": views.totals(call, VOLUMES.all(call.tx, call.scope(VOLUMES)))}


@routes.post("/volumes", allow=MEMBER, status=202)
def create(call: VolumeCall, body: Json) -> Json:
    new = bodies.convert(body, NewVolume, "volume", version=call.version)
    hints = None
    if _HINTS_KEY in body:
        hints = bodies.convert(body, Hints | None, _HINTS_KEY, version=call.version)
    return {"volume": views.detail(call, create_volume(call, new, hints), extensions=False)}


@routes.post("/os-volume-manage", allow=ADMIN, status=202, envelope="volume")
@routes.post(
    "/manageable_volumes", since=mv.MANAGEABLE_RESOURCES, allow=ADMIN, status=202, envelope="volume"
)
def manage(call: VolumeCall, body: ManageVolume) -> Json:
    return {"volume": views.detail(call, manage_volume(call, body))}


@routes.get(VOLUME_PATH, allow=READER)
def show(call: VolumeCall, volume_id: str) -> Json:
    return {"volume": views.detail(call, call.owned(VOLUMES, volume_id))}


@routes.put(VOLUME_PATH, allow=MEMBER, envelope="volume")
def update(call: VolumeCall, volume_id: str, body: VolumeChanges) -> Json:
    volume = update_volume(call, volume_id, **body.changes)
    return {"volume": views.detail(call, volume, extensions=False)}


@routes.delete(VOLUME_PATH, allow=MEMBER, status=202)
def delete(call: VolumeCall, volume_id: str) -> None:
    force = call.query.flag("force", since=mv.FORCE_DELETE, ignored=True)
    delete_volume(call, volume_id, cascade=call.query.flag("cascade"), force=force)


metadata_routes.add_routes(
    routes,
    VOLUME_PATH,
    Metadata,
    lambda call, volume_id: call.owned(VOLUMES, volume_id).metadata,
    set_volume_metadata,
)
