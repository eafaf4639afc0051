"""Access rules."""

from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class AccessRule(Resource, frozen=True, kw_only=True):
    share_id: str
    snapshot_id: str | None = None  # Set if the rule is for a snapshot, and not for the share.
    access_type: str
    access_to: str
    access_level: str
    access_key: str | None = None
    metadata: dict[str, str] = {}


RULES = Table(
    "access_rules",
    AccessRule,
    "access rule",
    indexes=["operation_id", ("project_id", "access_to")],
    references={"share_id": "shares", "snapshot_id": "share_snapshots"},
)
