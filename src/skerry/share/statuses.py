"""The legal changes of status."""

from skerry.core.lifecycle import Lifecycle
from skerry.share.tables import GROUP_SNAPSHOTS, GROUPS, REPLICAS, RULES, SERVERS, SHARES, SNAPSHOTS

LEAVING = ["deleting", "unmanage_starting"]
SHARE_LIFECYCLE = Lifecycle(
    SHARES,
    {
        "creating": ["available", "error"],
        "available": [
            "extending",
            "shrinking",
            "reverting",
            "migrating",
            "replication_change",
            *LEAVING,
        ],
        "migrating": ["migrating", "available"],
        "migrating_to": [],
        "replication_change": ["available"],
        "extending": ["available", "extending_error"],
        "shrinking": ["available", "shrinking_error"],
        "reverting": ["available", "reverting_error"],
        "deleting": ["error_deleting"],
        "manage_starting": ["available", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": LEAVING,
        "error_deleting": LEAVING,
        "extending_error": ["extending", *LEAVING],
        "shrinking_error": ["shrinking", *LEAVING],
        "reverting_error": ["reverting", *LEAVING],
        "manage_error": ["unmanage_starting"],
        "unmanage_error": ["unmanage_starting"],
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": ["available", "error"],
        "available": ["restoring", *LEAVING],
        "restoring": ["available"],
        "deleting": ["error_deleting"],
        "manage_starting": ["available", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": LEAVING,
        "error_deleting": LEAVING,
        "manage_error": LEAVING,
        "unmanage_error": ["unmanage_starting"],
    },
)
RULE_LIFECYCLE = Lifecycle(
    RULES,
    {
        "queued_to_apply": ["active", "error", "queued_to_deny"],
        "active": ["queued_to_deny"],
        "error": ["queued_to_deny"],
        "queued_to_deny": ["error"],
    },
)
SERVER_LIFECYCLE = Lifecycle(
    SERVERS,
    {
        "creating": ["active", "error"],
        "active": LEAVING,
        "inactive": LEAVING,
        "deleting": ["error"],
        "manage_starting": ["active", "manage_error"],
        "unmanage_starting": ["unmanage_error"],
        "error": LEAVING,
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
_MADE_AND_DELETED = {
    "creating": ["available", "error"],
    "available": ["deleting"],
    "deleting": ["error"],
    "error": ["deleting"],
    "error_deleting": ["deleting"],
}
GROUP_LIFECYCLE = Lifecycle(GROUPS, _MADE_AND_DELETED)
GROUP_SNAPSHOT_LIFECYCLE = Lifecycle(GROUP_SNAPSHOTS, _MADE_AND_DELETED)
