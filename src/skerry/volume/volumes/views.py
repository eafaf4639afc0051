"""A volume as JSON."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http.times import to_microsecond
from skerry.image.tables import Image
from skerry.storage.pools import backend_name
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall, encryption_key_id
from skerry.volume.tables import (
    ATTACHMENTS,
    REPLICAS,
    VOLUME_TYPES,
    VOLUMES,
    Attachment,
    Replica,
    Volume,
)


def detail(call: VolumeCall, volume: Volume, *, extensions: bool = True) -> Json:
    return details(call, [volume], extensions=extensions)[0]


def details(call: VolumeCall, volumes: Sequence[Volume], *, extensions: bool = True) -> list[Json]:
    """Render volumes, with one query for each related table.

    Cinder leaves the fields of its API extensions out of the replies to create and update.
    """
    tx = call.tx
    type_names = VOLUME_TYPES.names(tx, {volume.type_id for volume in volumes})
    maybe_attached = (volume.id for volume in volumes if volume.status != "available")
    attachments = ATTACHMENTS.grouped(tx, "volume_id", maybe_attached)
    replicas = REPLICAS.grouped(tx, "volume_id", (v.id for v in volumes if v.replica_pool))
    has_groups, is_admin = call.at_least(mv.GROUPS), call.caller.is_admin
    return [
        {
            "id": volume.id,
            "name": volume.name,
            "links": call.links("volumes", volume.id),
            "description": volume.description,
            "status": volume.status,
            "size": volume.size,
            "availability_zone": volume.zone,
            "volume_type": type_names[volume.type_id],
            "metadata": _metadata(volume),
            "bootable": "true" if volume.bootable else "false",
            "attachments": _attachments(attachments[volume.id]) if volume.id in attachments else [],
            "user_id": volume.user_id,
            "encrypted": volume.encryption_key is not None,
            "multiattach": volume.multiattach,
            "snapshot_id": volume.snapshot_id,
            "source_volid": volume.source_volid,
            "consistencygroup_id": None if has_groups else volume.group_id,
            "replication_status": _replication_status(replicas.get(volume.id)),
            "created_at": to_microsecond(volume.created_at),
            "updated_at": to_microsecond(volume.updated_at),
            **call.versioned(since=mv.GROUPS, group_id=volume.group_id),
            **call.versioned(
                since=mv.SHARED_TARGETS,
                shared_targets=False,
                service_uuid=volume.pool and _service_uuid(volume.pool),
            ),
            **call.versioned(since=mv.VOLUME_TYPE_ID, volume_type_id=volume.type_id),
            **encryption_key_id(call, volume.encryption_key),
            **call.versioned(since=mv.CONSUMES_QUOTA, consumes_quota=volume.role is None),
            **(_admin_fields(call, volume) if is_admin else {}),
            **(_extension_fields(call, volume) if extensions else {}),
        }
        for volume in volumes
    ]


def totals(call: VolumeCall, volumes: Sequence[Volume]) -> Json:
    values = defaultdict(set)
    for volume in volumes:
        for key, value in volume.metadata.items():
            values[key].add(value)
    metadata = {key: sorted(each) for key, each in values.items()}
    return {
        "total_count": len(volumes),
        "total_size": sum(volume.size for volume in volumes),
        **call.versioned(since=mv.SUMMARY_METADATA, metadata=metadata),
    }


def upload(call: VolumeCall, volume: Volume, image: Image) -> Json:
    volume_type = VOLUME_TYPES.table.get(call.tx, volume.type_id)
    return {
        "id": volume.id,
        "status": volume.status,
        "size": volume.size,
        "display_description": volume.description,
        "updated_at": to_microsecond(volume.updated_at),
        "volume_type": {"id": volume_type.id, "name": volume_type.name},
        "image_id": image.id,
        "image_name": image.name,
        "disk_format": image.disk_format,
        "container_format": image.container_format,
        **call.versioned(
            since=mv.UPLOAD_VISIBILITY, visibility=image.visibility, protected=image.protected
        ),
    }


def extras(ctx: Context[object], volume_id: str) -> Json:
    """Render what Cinder's API has no field for. Skerry's own API shows it."""
    volume = ctx.owned(VOLUMES, volume_id)
    view: Json = {"id": volume.id, "image_route": volume.image_route, "replica": None}
    if replica := REPLICAS.first(ctx.tx, volume_id=volume.id):
        copied_at = replica.copied_at and to_microsecond(replica.copied_at)
        view["replica"] = {"status": replica.status, "copied_at": copied_at, "fault": replica.fault}
    return view


def _admin_fields(call: VolumeCall, volume: Volume) -> Json:
    return {
        "migration_status": volume.migration_status,
        **call.versioned(since=mv.PROVIDER_ID, provider_id=None),
        **call.versioned(since=mv.CLUSTER_NAME, cluster_name=None),
    }


def _extension_fields(call: VolumeCall, volume: Volume) -> Json:
    fields: Json = {"os-vol-tenant-attr:tenant_id": volume.project_id}
    if volume.image_metadata:
        fields["volume_image_metadata"] = volume.image_metadata
    if call.caller.is_admin:
        fields["os-vol-host-attr:host"] = call.service.pools.host(volume.pool)
        fields["os-vol-mig-status-attr:migstat"] = volume.migration_status
        fields["os-vol-mig-status-attr:name_id"] = None
    return fields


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
def _service_uuid(pool: str) -> str:
    return stable_id(f"volume back end {backend_name(pool)}")
