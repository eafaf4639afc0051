"""Deleting a share. The rules in `dependents.py` refuse one that has snapshots or replicas."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden, Invalid, WrongStatus, translate_error
from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import dropped_instances, get_own_share
from skerry.share.shares.ownership import cancel_transfer
from skerry.share.shares.steps import discard_share, forget_share
from skerry.share.tables import SHARE_LIFECYCLE


def delete_share(
    ctx: Context[ShareService], share_id: str, *, force: bool = False, group_id: str | None = None
) -> None:
    """Start deleting a share. With `force`, its status and a driver's failure are ignored."""
    share = get_own_share(ctx, share_id)
    if share.group_id and group_id and group_id != share.group_id:
        raise Invalid(f"Share {share.id} is in share group {share.group_id}, not in {group_id}.")
    if force:
        share = SHARE_LIFECYCLE.reset(ctx.tx, cancel_transfer(ctx.tx, share), "error")
    awaited = {each.id for each in dropped_instances(ctx.tx, share)}
    ctx.service.dependents.require_none(ctx.tx, share, Change.DELETE, besides=awaited)
    operation = force_delete_share_operation if force else delete_share_operation
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operation, share)


@operation("share.delete.v1", SHARE_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_share_operation(job: ShareJob) -> None:
    refusable(discard_share, job)
    forget_share(job)


@operation("share.force_delete.v1", SHARE_LIFECYCLE, during="deleting", failed="error_deleting")
def force_delete_share_operation(job: ShareJob) -> None:
    ignore_failure(discard_share, job)
    forget_share(job)
