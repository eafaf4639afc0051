"""The rows of groups and group snapshots."""

from skerry.core import quota
from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class Group(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str | None
    description: str | None
    group_type_id: str
    type_ids: list[str]
    zone: str | None
    group_snapshot_id: str | None = None
    source_group_id: str | None = None


class GroupSnapshot(Resource, frozen=True, kw_only=True):
    group_id: str
    group_type_id: str
    name: str | None
    description: str | None


GROUPS = Table(
    "volume_groups",
    Group,
    "group",
    indexes=["project_id", "operation_id"],
    references={"group_type_id": "volume_group_types"},
    charges=lambda row: quota.charge("volume", row.project_id, {"groups": 1}),
)
GROUP_SNAPSHOTS = Table(
    "volume_group_snapshots",
    GroupSnapshot,
    "group snapshot",
    indexes=["project_id", "operation_id"],
    references={"group_id": "volume_groups"},
)
