"""The share service's rows, their tables and their legal changes of status."""

from skerry.share.tables.access import RULES, AccessRule
from skerry.share.tables.charges import Charged, pool_charges, quota_charges
from skerry.share.tables.groups import GROUP_SNAPSHOTS, GROUPS, Group, GroupSnapshot
from skerry.share.tables.instances import ShareInstance, find_instance, instances_of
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
from skerry.share.tables.shares import EXPORT_LOCATIONS, SHARES, ExportLocation, Share
from skerry.share.tables.snapshots import (
    IS_VISIBLE_SNAPSHOT,
    SNAPSHOTS,
    Snapshot,
    snapshot_instance_id,
)
from skerry.share.tables.statuses import (
    GROUP_LIFECYCLE,
    GROUP_SNAPSHOT_LIFECYCLE,
    REMOVING,
    REPLICA_LIFECYCLE,
    RULE_LIFECYCLE,
    SERVER_LIFECYCLE,
    SHARE_LIFECYCLE,
    SNAPSHOT_LIFECYCLE,
)
from skerry.share.tables.types import GROUP_TYPE_MEMBERS, GROUP_TYPES, SHARE_TYPES, GroupTypeMember

__all__ = [
    "EXPORT_LOCATIONS",
    "GROUPS",
    "GROUP_LIFECYCLE",
    "GROUP_SNAPSHOTS",
    "GROUP_SNAPSHOT_LIFECYCLE",
    "GROUP_TYPES",
    "GROUP_TYPE_MEMBERS",
    "INSTANCE_FIELDS",
    "IS_VISIBLE_SERVER",
    "IS_VISIBLE_SNAPSHOT",
    "NETWORKS",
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
    "AccessRule",
    "Charged",
    "ExportLocation",
    "Group",
    "GroupSnapshot",
    "GroupTypeMember",
    "Replica",
    "SecurityService",
    "Share",
    "ShareInstance",
    "ShareNetwork",
    "ShareServer",
    "ShareSubnet",
    "Snapshot",
    "find_instance",
    "instances_of",
    "pool_charges",
    "quota_charges",
    "servers_on",
    "snapshot_instance_id",
    "subnets_for_zone",
]
