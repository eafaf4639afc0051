from collections.abc import Sequence
from functools import cache

from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http.times import to_microsecond
from skerry.storage.pools import backend_name
from skerry.volume import microversions as mv
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import (
    ATTACHMENTS,
    REPLICAS,
    VOLUME_TYPES,
    VOLUMES,
    Attachment,
    Replica,
    Volume,
)

_SINCE = {
    "group_id": mv.V3_13,
    "provider_id": mv.V3_21,
    "shared_targets": mv.V3_48,
    "service_uuid": mv.V3_48,
    "cluster_name": mv.V3_61,
    "volume_type_id": mv.V3_63,
    "consumes_quota": mv.V3_65,
}


def reply(call: VolumeCall, volume: Volume, *, whole: bool = True) -> Json:
    return {"volume": views(call, [volume], whole=whole)[0]}


def views(call: VolumeCall, rows: Sequence[Volume], *, whole: bool = True) -> list[Json]:
    """The replies to create and update leave out what Cinder's extensions add."""
    tx = call.tx
    type_names = VOLUME_TYPES.names(tx, {volume.type_id for volume in rows})
    used = ATTACHMENTS.grouped(tx, "volume_id", (v.id for v in rows if v.status != "available"))
    replicas = REPLICAS.grouped(tx, "volume_id", (v.id for v in rows if v.replica_pool))
    has_groups = call.at_least(mv.V3_13)
    found = [
        {
            "id": volume.id,
            "name": volume.name,
            "links": call.links("volumes", volume.id),
            "description": volume.description,
            "status": volume.status,
            "size": volume.size,
            "availability_zone": volume.zone,
            "volume_type": type_names[volume.type_id],
            "volume_type_id": volume.type_id,
            "metadata": _metadata(volume),
            "bootable": "true" if volume.bootable else "false",
            "attachments": _attachments(used[volume.id]) if volume.id in used else [],
            "user_id": volume.user_id,
            "encrypted": False,
            "multiattach": volume.multiattach,
            "snapshot_id": volume.snapshot_id,
            "source_volid": volume.source_volid,
            "group_id": volume.group_id,
            "consistencygroup_id": None if has_groups else volume.group_id,
            "replication_status": _replication_status(replicas.get(volume.id)),
            "created_at": to_microsecond(volume.created_at),
            "updated_at": to_microsecond(volume.updated_at),
            "migration_status": volume.migration_status,
            "provider_id": None,
            "shared_targets": False,
            "service_uuid": volume.pool and _service_id(volume.pool),
            "cluster_name": None,
            "consumes_quota": volume.role is None,
        }
        for volume in rows
    ]
    for view, volume in zip(found, rows, strict=True) if whole else ():
        _extend(call, view, volume)
    return call.narrowed(found, _SINCE, admin="migration_status provider_id cluster_name")


def extras(ctx: Context[object], volume_id: str) -> Json:
    volume = ctx.owned(VOLUMES, volume_id)
    view: Json = {"id": volume.id, "image_route": volume.image_route, "replica": None}
    if replica := REPLICAS.first(ctx.tx, volume_id=volume.id):
        copied_at = replica.copied_at and to_microsecond(replica.copied_at)
        view["replica"] = {"status": replica.status, "copied_at": copied_at, "fault": replica.fault}
    return view


def _extend(call: VolumeCall, view: Json, volume: Volume) -> None:
    view["os-vol-tenant-attr:tenant_id"] = volume.project_id
    if volume.image_metadata:
        view["volume_image_metadata"] = volume.image_metadata
    if call.caller.is_admin:
        view["os-vol-host-attr:host"] = call.service.pools.host(volume.pool)
        view["os-vol-mig-status-attr:migstat"] = volume.migration_status
        view["os-vol-mig-status-attr:name_id"] = None


def _metadata(volume: Volume) -> dict[str, str]:
    if volume.read_only is None:
        return volume.metadata
    return volume.metadata | {"readonly": str(volume.read_only)}


def _attachments(attachments: list[Attachment]) -> list[Json]:
    return [
        {
            "id": each.volume_id,
            "attachment_id": each.id,
            "volume_id": each.volume_id,
            "server_id": each.server_id,
            "host_name": each.host_name,
            "device": each.device,
            "attached_at": to_microsecond(each.attached_at),
        }
        for each in attachments
        if each.attached_at
    ]


def _replication_status(replicas: list[Replica] | None) -> str | None:
    if replicas is None:
        return None
    return "error" if any(each.fault for each in replicas) else "enabled"


@cache
def _service_id(pool: str) -> str:
    return stable_id(f"volume back end {backend_name(pool)}")
