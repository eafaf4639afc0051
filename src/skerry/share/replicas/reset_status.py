"""An administrator's reset of a replica's status, or of its `replica_state`."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.instance_sync.state import cancel_pending_promotion, invalidate_migration_target
from skerry.share.replicas.lookup import require_secondary
from skerry.share.service import ShareService
from skerry.share.shares.reset_status import reset_share_status
from skerry.share.tables import REPLICA_LIFECYCLE, REPLICAS, ShareInstance

_STATES = ("in_sync", "out_of_sync", "error")


class NewState(Struct):
    replica_state: str


def reset_instance_status(ctx: Context[ShareService], instance: ShareInstance, status: str) -> None:
    """Set an instance's status, which gives up any promotion or migration that involves it."""
    if instance.replica:
        if instance.replica.status == "replication_change":
            cancel_pending_promotion(ctx.tx, instance.share.id)
        invalidate_migration_target(ctx.tx, instance.share.id)
        REPLICA_LIFECYCLE.reset(ctx.tx, REPLICAS.get(ctx.tx, instance.replica.id), status)
    else:
        reset_share_status(ctx, instance.share, status)


def reset_replica_state(ctx: Context[ShareService], instance: ShareInstance, state: str) -> None:
    if state != instance.state:
        replica = require_secondary(instance, "have another state. Promote another")
        if state not in _STATES:
            raise Invalid(f"The state must be one of {', '.join(_STATES)}, not '{state}'.")
        REPLICAS.update(ctx.tx, replica, state=state)
