"""Cancelling a migration, which leaves the share where it was."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import operation, settle
from skerry.share.instance_sync.freeze import thaw
from skerry.share.jobs import ShareJob
from skerry.share.migrations.lookup import get_target
from skerry.share.migrations.steps import delete_target, undo_migration
from skerry.share.service import ShareService
from skerry.share.tables import SHARE_LIFECYCLE, SHARES, Share


def cancel_migration(ctx: Context[ShareService], share_id: str) -> None:
    get_target(ctx, share := ctx.owned(SHARES, share_id))
    if share.operation_id and share.task_state == "migration_completing":
        raise Invalid(f"The migration of share {share.id} is already being completed.")
    start_cancelling(ctx.service, ctx.tx, share)


def start_cancelling(service: ShareService, tx: Transaction, share: Share) -> None:
    operation = cancel_migration_operation
    service.engine.start(tx, operation, share, task_state="migration_cancel_in_progress")


@operation(
    "share.migrate.cancel.v1",
    SHARE_LIFECYCLE,
    during="migrating",
    failed="available",
    undo=undo_migration,
)
def cancel_migration_operation(job: ShareJob) -> None:
    delete_target(job, "migration_cancelled")
    thaw(job)
    settle(job, "available")
