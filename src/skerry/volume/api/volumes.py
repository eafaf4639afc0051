from collections import defaultdict
from functools import partial

import sqlalchemy as sa

from skerry.core.errors import NotFound
from skerry.core.fields import Json, boolean
from skerry.core.table import Condition
from skerry.http import bodies, filters, metadata_routes
from skerry.http.routes import MEMBER, READER, Routes
from skerry.storage.pools import on_host
from skerry.volume import creating, volumes
from skerry.volume import microversions as mv
from skerry.volume.api import common, volume_views
from skerry.volume.api.common import VOLUME, VolumeCall
from skerry.volume.labels import Metadata
from skerry.volume.tables import VOLUMES

routes = Routes("/v3")


def _consumes_quota(text: str) -> Condition:
    return VOLUMES.c.role.is_(None) == sa.literal(boolean(text, "consumes_quota"))


LISTING = common.listing(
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
            since=mv.V3_4,
            ignored=True,
        ),
        **filters.versioned(
            {"group_id": filters.equals(VOLUMES.c.group_id)}, since=mv.V3_10, ignored=True
        ),
        **filters.versioned(common.inexact(VOLUMES), since=mv.V3_34, ignored=True),
        **filters.versioned(
            {name: filters.compared(VOLUMES.c[name]) for name in ("created_at", "updated_at")},
            since=mv.V3_60,
            ignored=True,
        ),
        **filters.versioned({"consumes_quota": _consumes_quota}, since=mv.V3_65, ignored=True),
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
    return common.counted(call, page, "volumes", [call.summary("volumes", v) for v in page.rows])


@routes.get("/volumes/detail", allow=READER)
def index_in_detail(call: VolumeCall) -> Json:
    page = LISTING.page(call, call.scope(VOLUMES))
    return common.counted(call, page, "volumes", volume_views.views(call, page.rows))


@routes.get("/volumes/summary", since=mv.V3_12, allow=READER)
def summarise(call: VolumeCall) -> Json:
    rows, values = VOLUMES.all(call.tx, call.scope(VOLUMES)), defaultdict(set)
    for volume in rows:
        for key, value in volume.metadata.items():
            values[key].add(value)
    totals = {"total_count": len(rows), "total_size": sum(volume.size for volume in rows)}
    in_use = {key: sorted(each) for key, each in values.items()}
    return {"volume-summary": totals | call.versioned(since=mv.V3_36, metadata=in_use)}


@routes.post("/volumes", allow=MEMBER, status=202)
def create(call: VolumeCall, body: Json) -> Json:
    new = bodies.convert(body, creating.NewVolume, "volume")
    key = "OS-SCH-HNT:scheduler_hints"
    hints = bodies.convert(body, creating.Hints | None, key) if key in body else None
    return volume_views.reply(call, creating.create(call, new, hints), whole=False)


@routes.get(VOLUME, allow=READER, brief=True)
def show(call: VolumeCall, volume_id: str) -> Json:
    return volume_views.reply(call, call.owned(VOLUMES, volume_id))


@routes.put(VOLUME, allow=MEMBER, envelope="volume")
def update(call: VolumeCall, volume_id: str, body: volumes.VolumeChanges) -> Json:
    return volume_views.reply(call, volumes.update(call, volume_id, **body.changes), whole=False)


@routes.delete(VOLUME, allow=MEMBER, status=202)
def delete(call: VolumeCall, volume_id: str) -> None:
    force = call.at_least(mv.V3_23) and call.query.flag("force")
    volumes.delete(call, volume_id, cascade=call.query.flag("cascade"), force=force)


metadata_routes.add_routes(
    routes,
    VOLUME,
    Metadata,
    lambda call, id_: call.owned(VOLUMES, id_).metadata,
    volumes.set_metadata,
)
