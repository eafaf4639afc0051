from collections.abc import Sequence

from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http.times import to_microsecond
from skerry.storage.pools import backend_name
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


def reply(call: VolumeCall, volume: Volume, *, whole: bool = True) -> Json:
    return {"volume": views(call, [volume], whole=whole)[0]}


def views(call: VolumeCall, rows: Sequence[Volume], *, whole: bool = True) -> list[Json]:
    """The replies to create and update leave out what Cinder's extensions add."""
    tx = call.tx
    type_names = VOLUME_TYPES.names(tx, {volume.type_id for volume in rows})
    used = ATTACHMENTS.grouped(tx, "volume_id", (v.id for v in rows if v.status != "available"))
    replicas = REPLICAS.grouped(tx, "volume_id", (v.id for v in rows if v.replica_pool))
    return [
        call.summary("volumes", volume)
        | {
            "description": volume.description,
            "status": volume.status,
            "size": volume.size,
            "availability_zone": volume.zone,
            "volume_type": type_names[volume.type_id],
            "metadata": volume.metadata | _flags(volume),
            "bootable": "true" if volume.bootable else "false",
            "attachments": [_attachment(a) for a in used.get(volume.id, ()) if a.attached_at],
            "user_id": volume.user_id,
            "encrypted": False,
            "multiattach": volume.multiattach,
            "snapshot_id": volume.snapshot_id,
            "source_volid": volume.source_volid,
            "consistencygroup_id": None if call.at_least("3.13") else volume.group_id,
            "replication_status": _replication_status(replicas.get(volume.id)),
            "created_at": to_microsecond(volume.created_at),
            "updated_at": to_microsecond(volume.updated_at),
            **call.for_admin({"migration_status": volume.migration_status}),
            **call.since("3.13", group_id=volume.group_id),
            **call.for_admin(call.since("3.21", provider_id=None)),
            **call.since("3.48", shared_targets=False, service_uuid=_service_id(volume)),
            **call.for_admin(call.since("3.61", cluster_name=None)),
            **call.since("3.63", volume_type_id=volume.type_id),
            **call.since("3.65", consumes_quota=volume.role is None),
            **(_extensions(call, volume) if whole else {}),
        }
        for volume in rows
    ]


def extras(ctx: Context[object], volume_id: str) -> Json:
    volume = ctx.owned(VOLUMES, volume_id)
    view: Json = {"id": volume.id, "image_route": volume.image_route, "replica": None}
    if replica := REPLICAS.first(ctx.tx, volume_id=volume.id):
        copied_at = replica.copied_at and to_microsecond(replica.copied_at)
        view["replica"] = {"status": replica.status, "copied_at": copied_at, "fault": replica.fault}
    return view


def _extensions(call: VolumeCall, volume: Volume) -> Json:
    whereabouts = {
        "os-vol-host-attr:host": call.service.pools.host(volume.pool),
        "os-vol-mig-status-attr:migstat": volume.migration_status,
        "os-vol-mig-status-attr:name_id": None,
    }
    return {
        "os-vol-tenant-attr:tenant_id": volume.project_id,
        **({"volume_image_metadata": volume.image_metadata} if volume.image_metadata else {}),
        **call.for_admin(whereabouts),
    }


def _flags(volume: Volume) -> dict[str, str]:
    return {} if volume.read_only is None else {"readonly": str(volume.read_only)}


def _attachment(attachment: Attachment) -> Json:
    return {
        "id": attachment.volume_id,
        "attachment_id": attachment.id,
        "volume_id": attachment.volume_id,
        "server_id": attachment.server_id,
        "host_name": attachment.host_name,
        "device": attachment.device,
        "attached_at": to_microsecond(attachment.attached_at or attachment.created_at),
    }


def _replication_status(replicas: list[Replica] | None) -> str | None:
    if replicas is None:
        return None
    return "error" if any(each.fault for each in replicas) else "enabled"


def _service_id(volume: Volume) -> str | None:
    return volume.pool and stable_id(f"volume back end {backend_name(volume.pool)}")
