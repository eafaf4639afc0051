"""Migrating a share together with the guest that has it attached.

The first phase is the usual one. The guest's live migration then completes it: it sends the last
writes while the guest is paused, and switches both in one commit. The source is whole until then,
so any failure only cancels the migration.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, DriverError
from skerry.placement.scheduler import Candidate
from skerry.share.driver_values import store_export_locations
from skerry.share.drivers.protocol import REPLICATION
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.pair import InstancePair, load_pair
from skerry.share.migrations.cancel import start_cancelling
from skerry.share.migrations.lookup import IS_TARGET
from skerry.share.migrations.start import NewMigration, start_migration
from skerry.share.replicas.delete import delete_replica_operation
from skerry.share.replicas.promote import swap_active_instance
from skerry.share.scheduler.choose_pool import choose_migration_pool
from skerry.share.scheduler.hints import migration_constraints
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    REPLICAS,
    RULES,
    SHARE_LIFECYCLE,
    SHARES,
    Replica,
    Share,
)


def require_can_follow(tx: Transaction, share: Share) -> None:
    if REPLICATION in share.lacks:
        raise Conflict(
            f"Share {share.id} is a plain directory, which cannot be copied while it is written to."
        )
    if share.other_clients or RULES.first(tx, share_id=share.id):
        raise Conflict(
            f"Share {share.id} also admits clients over the network, which would lose their mounts "
            "and their unsent writes. Deny them access, or detach the share."
        )


def choose_pool_on(service: ShareService, tx: Transaction, share: Share, node: str) -> Candidate:
    source, constraints = service.backend(share.pool or ""), migration_constraints(tx, share)
    constraints.avoid([share.pool], "is where the share is")
    constraints.require(lambda pool: service.backend(pool).node == node, "is on another node")
    constraints.require(
        lambda pool: source.can_send_to(service.backend(pool)), "has another driver than the share"
    )
    return choose_migration_pool(service, tx, share, constraints)


def start(ctx: Context[ShareService], share: Share, node: str, attachment_id: str) -> None:
    host = ctx.service.pools.host(choose_pool_on(ctx.service, ctx.tx, share, node).name)
    request = NewMigration(str(host), True, True, True, False)
    start_migration(ctx, share.id, request, moving_along=[attachment_id])


def catch_up(service: ShareService, share_id: str) -> None:
    """Send what has been written since the first phase, so that the guest's pause is short."""
    with _holding(service, share_id) as pair:
        send_data(pair)


def finish_copy(service: ShareService, share_id: str) -> Path:
    """Send the last writes of a guest that is paused. Return where the target's node has them."""
    with _holding(service, share_id) as pair:
        source, target = pair.active, pair.other
        with service.db.write() as tx:
            SHARES.update(tx, SHARES.get(tx, share_id), is_frozen=True)
        source.backend.freezing().set_read_only(source.share, source.server, read_only=True)
        send_data(pair)
        served = target.backend.replicating().promote(
            target.share, pair.replica.link, target.server
        )
        with service.db.write() as tx:
            store_export_locations(tx, _waiting(tx, share_id)[1].id, served.export_paths)
        return target.backend.copying().directory(target.share, target.server)


def cut_over(service: ShareService, tx: Transaction, share_id: str) -> None:
    """Make the target the active instance, in the transaction that switches the guest."""
    share, target = _waiting(tx, share_id)
    if not EXPORT_LOCATIONS.first(tx, instance_id=target.id):
        raise DriverError(f"The copy of share {share.id} lacks the guest's last writes.")
    share, source = swap_active_instance(tx, share, target)
    service.engine.start(tx, delete_replica_operation, source)
    SHARE_LIFECYCLE.move(tx, share, "available", task_state="migration_success")


def cancel(service: ShareService, tx: Transaction, share_id: str) -> None:
    """Leave a share where it is, if it was to follow its guest."""
    share = SHARES.get(tx, share_id)
    if share.status == "migrating" and REPLICAS.first(tx, IS_TARGET, share_id=share.id):
        start_cancelling(service, tx, share)


@contextmanager
def _holding(service: ShareService, share_id: str) -> Iterator[InstancePair]:
    """Keep a cancellation from deleting the target or thawing the source meanwhile."""
    with service.engine.locks.hold(share_id):
        with service.db.read() as tx:
            share, target = _waiting(tx, share_id)
        # A target that has been promoted takes no more data, and the guest has run since.
        if share.is_frozen:
            raise DriverError(f"The last copy of share {share.id} was interrupted.")
        yield load_pair(service, target.id)


def _waiting(tx: Transaction, share_id: str) -> tuple[Share, Replica]:
    """Return a share and its target, unless its first phase has failed or someone has ended it."""
    share, target = SHARES.get(tx, share_id), REPLICAS.first(tx, IS_TARGET, share_id=share_id)
    if share.status != "migrating" or share.operation_id or not (target and target.synced_at):
        reason = share.fault if share.task_state == "migration_error" else None
        raise DriverError(
            f"Share {share.id} could not follow the server. {reason or 'Its migration was ended.'}"
        )
    require_can_follow(tx, share)
    return share, target
