"""Access rules, and which of them a share or a snapshot enforces."""

from collections.abc import Iterable

from msgspec import structs

from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.share.extra_specs import INHERITS_ACCESS
from skerry.share.tables.shares import Share
from skerry.share.tables.snapshots import Snapshot

IN_FORCE = {"active", "queued_to_update"}  # The statuses of the rules that admit their clients.


class AccessRule(Resource, frozen=True, kw_only=True):
    share_id: str
    snapshot_id: str | None = None  # Set if the rule is for a snapshot, and not for the share.
    access_type: str
    access_to: str
    access_level: str
    wanted_level: str | None = None  # The level that it is being given.
    access_key: str | None = None
    metadata: dict[str, str] = {}


RULES = Table(
    "access_rules",
    AccessRule,
    "access rule",
    indexes=["operation_id", ("project_id", "access_to")],
    references={"share_id": "shares", "snapshot_id": "share_snapshots"},
)


def inherits_access(share: Share, snapshot: Snapshot) -> bool:
    """Return whether a snapshot admits its share's clients, instead of having rules of its own."""
    features = {"mount_snapshot_support", INHERITS_ACCESS}
    return features <= {*share.features} and not snapshot.group_snapshot_id


def rules_enforced_by(
    share: Share, snapshot: Snapshot | None, rules: Iterable[AccessRule]
) -> list[AccessRule]:
    """Pick from all of a share's rules those for one of its snapshots, or with None for itself."""
    if snapshot and inherits_access(share, snapshot):
        return [structs.replace(each, access_level="ro") for each in rules if not each.snapshot_id]
    return [each for each in rules if each.snapshot_id == (snapshot.id if snapshot else None)]
