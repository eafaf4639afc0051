"""The share service's rows, their tables and their legal changes of status."""

from skerry.share.tables.access import (
    IN_FORCE,
    RULES,
    AccessRule,
    inherits_access,
    rules_enforced_by,
)
from skerry.share.tables.backups import BACKUPS, ShareBackup
from skerry.share.tables.charges import Charged, pool_charges, quota_charges
from skerry.share.tables.groups import GROUP_SNAPSHOTS, GROUPS, Group, GroupSnapshot
from skerry.share.tables.instances import ShareInstance, find_instance, instances_of
from skerry.share.tables.locks import LOCKS, ResourceLock
from skerry.share.tables.networks import (
    NETWORKS,
    SECURITY_SERVICES,
    SUBNETS,
    SecurityService,
    ShareNetwork,
    ShareSubnet,
    subnets_for_zone,
)
from skerry.share.tables.replicas import INSTANCE_FIELDS, REPLICAS, Replica
from skerry.share.tables.servers import IS_VISIBLE_SERVER, SERVERS, ShareServer, servers_on
from skerry.share.tables.services import BACKEND_STATES
from skerry.share.tables.shares import EXPORT_LOCATIONS, SHARES, ExportLocation, Share
from skerry.share.tables.snapshots import (
    IS_VISIBLE_SNAPSHOT,
    SNAPSHOTS,
    Snapshot,
    snapshot_instance_id,
)
from skerry.share.tables.statuses import (
    BACKUP_LIFECYCLE,
    GROUP_LIFECYCLE,
    GROUP_SNAPSHOT_LIFECYCLE,
    REMOVING,
    REPLICA_LIFECYCLE,
    RULE_LIFECYCLE,
    SERVER_LIFECYCLE,
    SHARE_LIFECYCLE,
    SNAPSHOT_LIFECYCLE,
)
from skerry.share.tables.transfers import TRANSFERS, Transfer
from skerry.share.tables.types import (
    GROUP_TYPE_MEMBERS,
    GROUP_TYPES,
    QOS_TYPES,
    SHARE_TYPES,
    GroupTypeMember,
)

__all__ = [
    "BACKEND_STATES",
    "BACKUPS",
    "BACKUP_LIFECYCLE",
    "EXPORT_LOCATIONS",
    "GROUPS",
    "GROUP_LIFECYCLE",
    "GROUP_SNAPSHOTS",
    "GROUP_SNAPSHOT_LIFECYCLE",
    "GROUP_TYPES",
    "GROUP_TYPE_MEMBERS",
    "INSTANCE_FIELDS",
    "IN_FORCE",
    "IS_VISIBLE_SERVER",
    "IS_VISIBLE_SNAPSHOT",
    "LOCKS",
    "NETWORKS",
    "QOS_TYPES",
    "REMOVING",
    "REPLICAS",
    "REPLICA_LIFECYCLE",
    "RULES",
    "RULE_LIFECYCLE",
    "SECURITY_SERVICES",
    "SERVERS",
    "SERVER_LIFECYCLE",
    "SHARES",
    "SHARE_LIFECYCLE",
    "SHARE_TYPES",
    "SNAPSHOTS",
    "SNAPSHOT_LIFECYCLE",
    "SUBNETS",
    "TRANSFERS",
    "AccessRule",
    "Charged",
    "ExportLocation",
    "Group",
    "GroupSnapshot",
    "GroupTypeMember",
    "Replica",
    "ResourceLock",
    "SecurityService",
    "Share",
    "ShareBackup",
    "ShareInstance",
    "ShareNetwork",
    "ShareServer",
    "ShareSubnet",
    "Snapshot",
    "Transfer",
    "find_instance",
    "inherits_access",
    "instances_of",
    "pool_charges",
    "quota_charges",
    "rules_enforced_by",
    "servers_on",
    "snapshot_instance_id",
    "subnets_for_zone",
]
