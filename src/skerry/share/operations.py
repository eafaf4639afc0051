"""Every operation of the share service, for the engine to register."""

from skerry.share.access.allow import allow_access_operation
from skerry.share.access.deny import deny_access_operation
from skerry.share.access.update import update_access_operation
from skerry.share.backups.create import create_backup_operation
from skerry.share.backups.recover import recover_share_operation
from skerry.share.backups.restore import restore_backup_operation
from skerry.share.group_snapshots.create import create_group_snapshot_operation
from skerry.share.group_snapshots.delete import delete_group_snapshot_operation
from skerry.share.groups.create import create_group_operation
from skerry.share.migrations.cancel import cancel_migration_operation
from skerry.share.migrations.complete import complete_migration_operation
from skerry.share.migrations.start import start_migration_operation
from skerry.share.replicas.create import create_replica_operation
from skerry.share.replicas.delete import delete_replica_operation, force_delete_replica_operation
from skerry.share.replicas.promote import promote_replica_operation
from skerry.share.replicas.sync import sync_replica_operation
from skerry.share.server_migrations.cancel import cancel_server_migration_operation
from skerry.share.server_migrations.complete import (
    activate_server_operation,
    complete_server_migration_operation,
)
from skerry.share.server_migrations.start import start_server_migration_operation
from skerry.share.servers.add_subnet import add_subnet_operation
from skerry.share.servers.create import create_server_operation
from skerry.share.servers.delete import delete_server_operation
from skerry.share.servers.manage import manage_server_operation
from skerry.share.servers.security_services import change_security_service_operation
from skerry.share.servers.unmanage import force_unmanage_server_operation, unmanage_server_operation
from skerry.share.services.ensure import ensure_share_operation
from skerry.share.shares.create import create_share_operation
from skerry.share.shares.delete import delete_share_operation, force_delete_share_operation
from skerry.share.shares.manage import manage_share_operation
from skerry.share.shares.resize import extend_share_operation, shrink_share_operation
from skerry.share.shares.revert import revert_share_operation
from skerry.share.shares.unmanage import unmanage_share_operation
from skerry.share.snapshots.create import create_snapshot_operation
from skerry.share.snapshots.delete import delete_snapshot_operation, force_delete_snapshot_operation
from skerry.share.snapshots.manage import manage_snapshot_operation
from skerry.share.snapshots.unmanage import unmanage_snapshot_operation
from skerry.share.transfers.accept import accept_transfer_operation

__all__ = [
    "accept_transfer_operation",
    "activate_server_operation",
    "add_subnet_operation",
    "allow_access_operation",
    "cancel_migration_operation",
    "cancel_server_migration_operation",
    "change_security_service_operation",
    "complete_migration_operation",
    "complete_server_migration_operation",
    "create_backup_operation",
    "create_group_operation",
    "create_group_snapshot_operation",
    "create_replica_operation",
    "create_server_operation",
    "create_share_operation",
    "create_snapshot_operation",
    "delete_group_snapshot_operation",
    "delete_replica_operation",
    "delete_server_operation",
    "delete_share_operation",
    "delete_snapshot_operation",
    "deny_access_operation",
    "ensure_share_operation",
    "extend_share_operation",
    "force_delete_replica_operation",
    "force_delete_share_operation",
    "force_delete_snapshot_operation",
    "force_unmanage_server_operation",
    "manage_server_operation",
    "manage_share_operation",
    "manage_snapshot_operation",
    "promote_replica_operation",
    "recover_share_operation",
    "restore_backup_operation",
    "revert_share_operation",
    "shrink_share_operation",
    "start_migration_operation",
    "start_server_migration_operation",
    "sync_replica_operation",
    "unmanage_server_operation",
    "unmanage_share_operation",
    "unmanage_snapshot_operation",
    "update_access_operation",
]
