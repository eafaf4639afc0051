"""The legal changes of status."""

from skerry.core.lifecycle import Lifecycle
from skerry.share.tables import GROUP_SNAPSHOTS, GROUPS, REPLICAS, RULES, SERVERS, SHARES, SNAPSHOTS

LEAVING = ("deleting", "unmanage_starting")
_RELEASABLE = " ".join(LEAVING)
SHARE_LIFECYCLE = Lifecycle(
    SHARES,
    {
        "creating": "available error",
        "available": f"extending shrinking reverting migrating replication_change {_RELEASABLE}",
        "migrating": "migrating available",
        "migrating_to": "",
        "replication_change": "available",
        "extending": "available extending_error",
        "shrinking": "available shrinking_error",
        "reverting": "available reverting_error",
        "deleting": "error_deleting",
        "manage_starting": "available manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "error_deleting": _RELEASABLE,
        "extending_error": f"extending {_RELEASABLE}",
        "shrinking_error": f"shrinking {_RELEASABLE}",
        "reverting_error": f"reverting {_RELEASABLE}",
        "manage_error": "unmanage_starting",
        "unmanage_error": "unmanage_starting",
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": "available error",
        "available": f"restoring {_RELEASABLE}",
        "restoring": "available",
        "deleting": "error_deleting",
        "manage_starting": "available manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "error_deleting": _RELEASABLE,
        "manage_error": _RELEASABLE,
        "unmanage_error": "unmanage_starting",
    },
)
RULE_LIFECYCLE = Lifecycle(
    RULES,
    {
        "queued_to_apply": "active error queued_to_deny",
        "active": "queued_to_deny",
        "error": "queued_to_deny",
        "queued_to_deny": "error",
    },
)
SERVER_LIFECYCLE = Lifecycle(
    SERVERS,
    {
        "creating": "active error",
        "active": _RELEASABLE,
        "inactive": _RELEASABLE,
        "deleting": "error",
        "manage_starting": "active manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "manage_error": "unmanage_starting",
        "unmanage_error": "unmanage_starting",
    },
)
REPLICA_LIFECYCLE = Lifecycle(
    REPLICAS,
    {
        "creating": "available error deleting",
        "available": "available replication_change deleting",  # A sync leaves it available.
        "replication_change": "available",
        "migrating_to": "deleting",
        "deleting": "error_deleting",
        "error": "deleting",
        "error_deleting": "deleting",
    },
)
_MADE_AND_DELETED = {
    "creating": "available error",
    "available": "deleting",
    "deleting": "error",
    "error": "deleting",
    "error_deleting": "deleting",
}
GROUP_LIFECYCLE = Lifecycle(GROUPS, _MADE_AND_DELETED)
GROUP_SNAPSHOT_LIFECYCLE = Lifecycle(GROUP_SNAPSHOTS, _MADE_AND_DELETED)
