"""Share groups and group snapshots."""

from skerry.core import quota
from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class Group(Resource, frozen=True, kw_only=True):
    """A set of shares that are all in one pool and on one share server."""

    user_id: str
    name: str | None
    description: str | None
    group_type_id: str
    share_type_ids: list[str]
    share_network_id: str | None
    source_id: str | None  # The group snapshot that it was created from.
    zone: str | None
    pool: str | None = None
    share_server_id: str | None = None


class GroupSnapshot(Resource, frozen=True, kw_only=True):
    """Snapshots of all of a group's shares, taken at one moment. Each is a row of `SNAPSHOTS`."""

    user_id: str
    name: str | None
    description: str | None
    group_id: str


GROUPS = Table(
    "share_groups",
    Group,
    "share group",
    indexes=["project_id", "operation_id"],
    references={
        "group_type_id": "share_group_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=lambda row: quota.charge(
        "share", row.project_id, {"share_groups": 1}, user=row.user_id
    ),
)
GROUP_SNAPSHOTS = Table(
    "share_group_snapshots",
    GroupSnapshot,
    "share group snapshot",
    indexes=["project_id", "operation_id"],
    references={"group_id": "share_groups"},
    charges=lambda row: quota.charge(
        "share", row.project_id, {"share_group_snapshots": 1}, user=row.user_id
    ),
)
