"""Finding the rules of a share or a snapshot, and checking that they may change."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.service import ShareService
from skerry.share.shares.lookup import require_feature
from skerry.share.tables import LOCKS, RULES, SHARES, AccessRule, Share, Snapshot, inherits_access

_CHANGEABLE = (
    "available",
    "extending",
    "shrinking",
    "extending_error",
    "shrinking_error",
    "backup_creating",
)


def rules_of(ctx: Context[ShareService], target: Share | Snapshot) -> list[AccessRule]:
    if isinstance(target, Share):
        return RULES.all(ctx.tx, share_id=target.id, snapshot_id=None)
    return RULES.all(ctx.tx, snapshot_id=target.id)


def hidden_rules(ctx: Context[ShareService], project_id: str) -> list[AccessRule]:
    """Return those of a project's rules whose client and key a lock hides from the caller."""
    locks = LOCKS.all(ctx.tx, project_id=project_id, action="show")
    ids = {lock.resource_id for lock in locks if not lock.yields_to(ctx.caller)}
    return RULES.all(ctx.tx, id=ids) if ids else []


def require_rules_changeable(
    ctx: Context[ShareService], target: Share | Snapshot, *, despite_error: bool = False
) -> None:
    if isinstance(target, Snapshot):
        share = SHARES.get(ctx.tx, target.share_id)
        require_feature(share, "mount_snapshot_support")
        if inherits_access(share, target):
            raise Invalid(f"Snapshot {target.id} has the rules of share {share.id}. Change those.")
        if share.status == "awaiting_transfer":
            raise Invalid(f"Access to {target.id} cannot change while its share is transferred.")
    if target.status not in _CHANGEABLE and not (despite_error and target.status == "error"):
        raise Invalid(f"Access to {target.id} cannot change while it is {target.status}.")
    if isinstance(target, Share) and target.pool is None:
        raise Invalid(f"Share {target.id} is on no back end.")
