"""How far a migration has come, and an administrator's reset of a share's `task_state`."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share
from skerry.share.tables import REPLICAS, SHARES, SNAPSHOTS, Share

TASK_STATES = (
    "migration_starting",
    "migration_in_progress",
    "migration_completing",
    "migration_success",
    "migration_error",
    "migration_cancelled",
    "migration_cancel_in_progress",
    "migration_driver_starting",
    "migration_driver_in_progress",
    "migration_driver_phase1_done",
    "data_copying_starting",
    "data_copying_in_progress",
    "data_copying_completing",
    "data_copying_completed",
    "data_copying_cancelled",
    "data_copying_error",
)


class NewTaskState(Struct):
    task_state: str | None


def migration_progress(ctx: Context[ShareService], share: Share) -> int:
    """Return a percentage, which counts the share's data and each snapshot as one part."""
    if share.task_state is None:
        raise Invalid(f"Share {share.id} has not been migrated.")
    target = REPLICAS.first(ctx.tx, share_id=share.id, status="migrating_to")
    if target is None:
        return 100 if share.task_state == "migration_success" else 0
    if target.synced_at:
        return 100
    copied = [target.id in each.copies for each in SNAPSHOTS.all(ctx.tx, share_id=share.id)]
    return 100 * (sum(copied) + any(copied)) // (len(copied) + 1)


def set_task_state(ctx: Context[ShareService], share_id: str, task_state: str | None) -> None:
    share = get_changeable_share(ctx, share_id)
    require_task_state(task_state)
    SHARES.update(ctx.tx, share, task_state=task_state)


def require_task_state(task_state: str | None) -> None:
    if task_state not in (None, *TASK_STATES):
        raise Invalid(f"The task state must be one of {', '.join(TASK_STATES)}, or null.")
