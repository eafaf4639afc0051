"""The legal changes of status: for each status of a resource, those that may follow it."""

from skerry.core.lifecycle import Lifecycle
from skerry.share.tables.access import RULES
from skerry.share.tables.backups import BACKUPS
from skerry.share.tables.groups import GROUP_SNAPSHOTS, GROUPS
from skerry.share.tables.replicas import REPLICAS
from skerry.share.tables.servers import SERVERS
from skerry.share.tables.shares import SHARES
from skerry.share.tables.snapshots import SNAPSHOTS

REMOVING = ["deleting", "unmanage_starting"]
SHARE_LIFECYCLE = Lifecycle(
    SHARES,
    {
        "creating": ["available", "error"],
        "available": [
            "extending",
            "shrinking",
            "reverting",
            "backup_creating",
            "backup_restoring",
            "migrating",
            "replication_change",
            "server_migrating",
            "ensuring",
            "awaiting_transfer",
            *REMOVING,
        ],
        "migrating": ["migrating", "available"],
        "migrating_to": [],
        "server_migrating": ["available"],
        "ensuring": ["available"],
        "awaiting_transfer": ["awaiting_transfer", "available"],
        "replication_change": ["available"],
        "extending": ["available", "extending_error"],
        "shrinking": ["available", "shrinking_error"],
        "reverting": ["available", "reverting_error"],
        "backup_creating": ["available"],
        "backup_restoring": ["available", "backup_restoring_error"],
        "backup_restoring_error": ["backup_restoring", *REMOVING],
        "deleting": ["error_deleting"],
        "manage_starting": ["available", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": [*REMOVING, "creating"],  # A recovery creates it anew.
        "error_deleting": REMOVING,
        "extending_error": ["extending", *REMOVING],
        "shrinking_error": ["shrinking", *REMOVING],
        "reverting_error": ["reverting", *REMOVING],
        "manage_error": ["unmanage_starting"],
        "unmanage_error": ["unmanage_starting"],
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": ["available", "error"],
        "available": ["restoring", "server_migrating", *REMOVING],
        "restoring": ["available"],
        "server_migrating": ["available"],
        "deleting": ["error_deleting"],
        "manage_starting": ["available", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": REMOVING,
        "error_deleting": REMOVING,
        "manage_error": REMOVING,
        "unmanage_error": ["unmanage_starting"],
    },
)
BACKUP_LIFECYCLE = Lifecycle(
    BACKUPS,
    {
        "creating": ["available", "error"],
        "available": ["restoring", "deleting"],
        "restoring": ["available"],
        "deleting": [],
        "error": ["deleting"],
        "error_deleting": ["deleting"],
    },
)
RULE_LIFECYCLE = Lifecycle(
    RULES,
    {
        "queued_to_apply": ["active", "error", "queued_to_deny"],
        "active": ["queued_to_update", "queued_to_deny"],
        "queued_to_update": ["active", "error", "queued_to_deny"],
        "error": ["queued_to_deny"],
        "queued_to_deny": ["error"],
    },
)
SERVER_LIFECYCLE = Lifecycle(
    SERVERS,
    {
        "creating": ["active", "error"],
        "active": [*REMOVING, "network_change", "server_migrating"],
        "server_migrating": ["server_migrating", "active", "inactive"],
        "server_migrating_to": ["server_migrating_to", "active", "deleting"],
        "inactive": REMOVING,
        "network_change": ["active", "network_change"],
        "deleting": ["error"],
        "manage_starting": ["active", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": [*REMOVING, "creating"],
        "manage_error": ["unmanage_starting"],
        "unmanage_error": ["unmanage_starting"],
    },
)
REPLICA_LIFECYCLE = Lifecycle(
    REPLICAS,
    {
        "creating": ["available", "error", "deleting"],
        "available": ["available", "replication_change", "deleting"],  # A sync leaves it available.
        "replication_change": ["available"],
        "migrating_to": ["deleting"],
        "deleting": ["error_deleting"],
        "error": ["deleting"],
        "error_deleting": ["deleting"],
    },
)
_GROUP_CHANGES = {
    "creating": ["available", "error"],
    "available": ["deleting"],
    "deleting": ["error"],
    "error": ["deleting"],
    "error_deleting": ["deleting"],
}
GROUP_LIFECYCLE = Lifecycle(GROUPS, _GROUP_CHANGES)
GROUP_SNAPSHOT_LIFECYCLE = Lifecycle(GROUP_SNAPSHOTS, _GROUP_CHANGES)
