from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.volume import volumes
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUME_TYPES, VOLUMES, Attachment, Volume

VolumeCall = Call[VolumeService]

routes = Routes("/v3")

_LISTING = Listing(
    VOLUMES,
    "name description status size bootable project_id user_id",
    filters={"metadata": filters.has_pairs(VOLUMES.c.metadata)},
    aliases={"availability_zone": "zone", "display_name": "name"},
)


@routes.get("/volumes", allow=READER)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call, call.scope(VOLUMES))
    return page.reply(call, "volumes", [call.summary("volumes", volume) for volume in page.rows])


@routes.get("/volumes/detail", allow=READER)
def index_in_detail(call: VolumeCall) -> Json:
    page = _LISTING.page(call, call.scope(VOLUMES))
    return page.reply(call, "volumes", _views(call, page.rows))


@routes.post("/volumes", allow=MEMBER, status=202, envelope="volume")
def create(call: VolumeCall, body: volumes.NewVolume) -> Json:
    return {"volume": _views(call, [volumes.create(call, body)], whole=False)[0]}


@routes.get("/volumes/{volume_id}", allow=READER)
def show(call: VolumeCall, volume_id: str) -> Json:
    return {"volume": _views(call, [call.owned(VOLUMES, volume_id)])[0]}


@routes.put("/volumes/{volume_id}", allow=MEMBER, envelope="volume")
def update(call: VolumeCall, volume_id: str, body: volumes.VolumeChanges) -> Json:
    return {"volume": _views(call, [volumes.update(call, volume_id, body)], whole=False)[0]}


@routes.delete("/volumes/{volume_id}", allow=MEMBER, status=202)
def delete(call: VolumeCall, volume_id: str) -> None:
    volumes.delete(call, volume_id)


def _views(call: VolumeCall, rows: Sequence[Volume], *, whole: bool = True) -> list[Json]:
    """The replies to create and update leave out what Cinder's extensions add."""
    type_names = VOLUME_TYPES.names(call.tx, {volume.type_id for volume in rows})
    attached = ATTACHMENTS.grouped(
        call.tx, "volume_id", (volume.id for volume in rows if volume.status == "in-use")
    )
    return [
        {
            "id": volume.id,
            "name": volume.name,
            "description": volume.description,
            "status": volume.status,
            "size": volume.size,
            "availability_zone": volume.zone,
            "volume_type": type_names[volume.type_id],
            "metadata": volume.metadata,
            "bootable": "true" if volume.bootable else "false",
            "attachments": list(map(_attachment, attached.get(volume.id, ()))),
            "user_id": volume.user_id,
            "encrypted": False,
            "multiattach": False,
            "snapshot_id": None,
            "source_volid": None,
            "consistencygroup_id": None,
            "replication_status": None,
            "created_at": to_microsecond(volume.created_at),
            "updated_at": to_microsecond(volume.updated_at),
            "links": call.links("volumes", volume.id),
            **call.for_admin({"migration_status": None}),
            **(_extensions(call, volume) if whole else {}),
        }
        for volume in rows
    ]


def _extensions(call: VolumeCall, volume: Volume) -> Json:
    return {
        "os-vol-tenant-attr:tenant_id": volume.project_id,
        **({"volume_image_metadata": volume.image_metadata} if volume.image_metadata else {}),
        **call.for_admin({"os-vol-host-attr:host": call.service.pools.host(volume.pool)}),
    }


def _attachment(attachment: Attachment) -> Json:
    return {
        "id": attachment.volume_id,
        "attachment_id": attachment.id,
        "volume_id": attachment.volume_id,
        "server_id": attachment.server_id,
        "host_name": None,
        "device": attachment.device,
        "attached_at": to_microsecond(attachment.created_at),
    }
