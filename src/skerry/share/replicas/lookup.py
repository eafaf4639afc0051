"""Finding a replica, which may be the active one or a secondary."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, Replica, ShareInstance, find_instance


def get_replica(ctx: Context[ShareService], replica_id: str) -> ShareInstance:
    found = find_instance(ctx.tx, replica_id)
    if not (found and found.state and ctx.caller.may_access(found.share)):
        raise REPLICAS.not_found(replica_id)
    return found


def require_secondary(instance: ShareInstance, cannot: str) -> Replica:
    """Return a secondary's row. For the active replica, refuse and say what it `cannot` do."""
    if instance.replica is None:
        raise Invalid(f"Replica {instance.share.instance_id} is active, so it cannot {cannot}.")
    return instance.replica
