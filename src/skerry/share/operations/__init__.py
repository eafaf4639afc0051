from skerry.share.operations.access_allow import allow_access
from skerry.share.operations.access_deny import deny_access
from skerry.share.operations.group_create import create_group
from skerry.share.operations.group_snapshot import create_group_snapshot, delete_group_snapshot
from skerry.share.operations.migration import cancel_migration, complete_migration, migrate_share
from skerry.share.operations.replica_create import create_replica
from skerry.share.operations.replica_delete import delete_replica, force_delete_replica
from skerry.share.operations.replica_promote import promote_replica
from skerry.share.operations.replica_sync import sync_replica
from skerry.share.operations.server_create import create_server
from skerry.share.operations.server_delete import delete_server
from skerry.share.operations.server_manage import manage_server
from skerry.share.operations.server_unmanage import force_unmanage_server, unmanage_server
from skerry.share.operations.share_create import create_share
from skerry.share.operations.share_delete import delete_share, force_delete_share
from skerry.share.operations.share_manage import manage_share
from skerry.share.operations.share_resize import extend_share, shrink_share
from skerry.share.operations.share_revert import revert_share
from skerry.share.operations.share_unmanage import unmanage_share
from skerry.share.operations.snapshot_create import create_snapshot
from skerry.share.operations.snapshot_delete import delete_snapshot, force_delete_snapshot
from skerry.share.operations.snapshot_manage import manage_snapshot
from skerry.share.operations.snapshot_unmanage import unmanage_snapshot

__all__ = [
    "allow_access",
    "cancel_migration",
    "complete_migration",
    "create_group",
    "create_group_snapshot",
    "create_replica",
    "create_server",
    "create_share",
    "create_snapshot",
    "delete_group_snapshot",
    "delete_replica",
    "delete_server",
    "delete_share",
    "delete_snapshot",
    "deny_access",
    "extend_share",
    "force_delete_replica",
    "force_delete_share",
    "force_delete_snapshot",
    "force_unmanage_server",
    "manage_server",
    "manage_share",
    "manage_snapshot",
    "migrate_share",
    "promote_replica",
    "revert_share",
    "shrink_share",
    "sync_replica",
    "unmanage_server",
    "unmanage_share",
    "unmanage_snapshot",
]
