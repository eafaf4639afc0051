"""Finding the rules of a share or a snapshot, and checking that they may change."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.service import ShareService
from skerry.share.shares.lookup import require_feature
from skerry.share.tables import RULES, SHARES, AccessRule, Share, Snapshot

_CHANGEABLE = ("available", "extending", "shrinking", "extending_error", "shrinking_error")


def rules_of(ctx: Context[ShareService], target: Share | Snapshot) -> list[AccessRule]:
    if isinstance(target, Share):
        return RULES.all(ctx.tx, share_id=target.id, snapshot_id=None)
    return RULES.all(ctx.tx, snapshot_id=target.id)


def require_rules_changeable(ctx: Context[ShareService], target: Share | Snapshot) -> None:
    if isinstance(target, Snapshot):
        require_feature(SHARES.get(ctx.tx, target.share_id), "mount_snapshot_support")
    if target.status not in _CHANGEABLE:
        raise Invalid(f"Access to {target.id} cannot change while it is {target.status}.")
    if isinstance(target, Share) and target.pool is None:
        raise Invalid(f"Share {target.id} is on no back end.")
