"""Completing a migration: sending the last writes, and switching over to the target."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.share.backends import has_two_passes
from skerry.share.drivers.protocol import REPLICATION
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.freeze import freeze
from skerry.share.jobs import ShareJob
from skerry.share.migrations.host_assisted import copy_pass, exports_of_copy
from skerry.share.migrations.lookup import get_target
from skerry.share.migrations.steps import migration_pair, undo_migration
from skerry.share.replicas.delete import delete_replica_operation
from skerry.share.replicas.promote import swap_active_instance, switching_over
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, SHARE_LIFECYCLE, SHARE_TYPES, SHARES


def complete_migration(ctx: Context[ShareService], share_id: str) -> None:
    share = ctx.owned(SHARES, share_id)
    target = get_target(ctx, share)
    if share.status != "migrating" or share.operation_id or target.synced_at is None:
        raise Invalid(f"The migration of share {share.id} is not waiting to be completed.")
    ctx.service.dependents.require_none(ctx.tx, share, Change.REPLACE)  # It moves with a guest.
    operation = complete_migration_operation
    ctx.service.engine.start(ctx.tx, operation, share, task_state="migration_completing")


@operation(
    "share.migrate.complete.v1",
    SHARE_LIFECYCLE,
    during="migrating",
    failed="available",
    undo=undo_migration,
)
def complete_migration_operation(job: ShareJob) -> None:
    freeze(job)
    send_the_rest(job)
    cut_over(job)


@step
def send_the_rest(job: ShareJob) -> None:
    """Send what was written since the start, unless the share has been read-only since then."""
    if (pair := migration_pair(job)).replica.migration == "driver":
        send_data(pair)
    elif has_two_passes(pair.active.backend, pair.other.backend):
        copy_pass(pair, is_last=True)


@step
def cut_over(job: ShareJob) -> None:
    """Make the target the active instance, and start deleting the source."""
    pair = migration_pair(job)
    target, link = pair.other, pair.replica.link
    if pair.replica.migration == "host":
        served = exports_of_copy(pair)
    else:
        served = target.backend.replicating().promote(target.share, link, target.server)
    with switching_over(pair, served) as tx:
        share = job.record(tx)
        changes: dict[str, object] = {"task_state": "migration_success"}
        if (type_id := pair.replica.type_id) != share.type_id or REPLICATION in share.lacks:
            extra_specs = SHARE_TYPES.table.get(tx, type_id).extra_specs
            changes["replication_type"] = extra_specs.get("replication_type")
        share, source = swap_active_instance(tx, share, REPLICAS.get(tx, pair.replica.id))
        job.service.engine.start(tx, delete_replica_operation, source)
        SHARE_LIFECYCLE.settle(tx, share, "available", **changes)
