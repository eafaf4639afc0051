"""Every operation of the volume service, for the engine to register."""

from skerry.volume.attachments.connect import (
    connect_attachment_operation,
    reconnect_attachment_operation,
)
from skerry.volume.attachments.delete import delete_attachment_operation
from skerry.volume.backups.create import create_backup_operation
from skerry.volume.backups.delete import delete_backup_operation
from skerry.volume.backups.recover import recover_volume_operation
from skerry.volume.backups.restore import restore_backup_operation
from skerry.volume.group_snapshots.create import create_group_snapshot_operation
from skerry.volume.group_snapshots.delete import delete_group_snapshot_operation
from skerry.volume.groups.create import create_group_operation
from skerry.volume.groups.delete import delete_group_operation
from skerry.volume.replicas.create import create_replica_operation
from skerry.volume.replicas.sync import sync_replica_operation
from skerry.volume.snapshots.create import create_snapshot_operation
from skerry.volume.snapshots.delete import delete_snapshot_operation
from skerry.volume.snapshots.manage import manage_snapshot_operation
from skerry.volume.snapshots.unmanage import unmanage_snapshot_operation
from skerry.volume.volumes.create import create_volume_operation
from skerry.volume.volumes.delete import delete_volume_operation
from skerry.volume.volumes.extend import extend_volume_operation
from skerry.volume.volumes.image_volumes import create_image_volume_operation
from skerry.volume.volumes.manage import manage_volume_operation
from skerry.volume.volumes.migrate import migrate_volume_operation
from skerry.volume.volumes.reimage import reimage_volume_operation
from skerry.volume.volumes.retype import retype_volume_operation
from skerry.volume.volumes.revert import revert_volume_operation
from skerry.volume.volumes.unmanage import unmanage_volume_operation
from skerry.volume.volumes.upload import upload_volume_operation

__all__ = [
    "connect_attachment_operation",
    "create_backup_operation",
    "create_group_operation",
    "create_group_snapshot_operation",
    "create_image_volume_operation",
    "create_replica_operation",
    "create_snapshot_operation",
    "create_volume_operation",
    "delete_attachment_operation",
    "delete_backup_operation",
    "delete_group_operation",
    "delete_group_snapshot_operation",
    "delete_snapshot_operation",
    "delete_volume_operation",
    "extend_volume_operation",
    "manage_snapshot_operation",
    "manage_volume_operation",
    "migrate_volume_operation",
    "reconnect_attachment_operation",
    "recover_volume_operation",
    "reimage_volume_operation",
    "restore_backup_operation",
    "retype_volume_operation",
    "revert_volume_operation",
    "sync_replica_operation",
    "unmanage_snapshot_operation",
    "unmanage_volume_operation",
    "upload_volume_operation",
]
