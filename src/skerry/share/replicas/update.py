"""Changing a replica's metadata, which stays with that instance when another is promoted."""

from skerry.core.context import Context
from skerry.share.metadata import Metadata
from skerry.share.replicas.lookup import get_replica
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, SHARES


def set_replica_metadata(ctx: Context[ShareService], replica_id: str, wanted: Metadata) -> None:
    share, secondary = get_replica(ctx, replica_id)
    if secondary:
        REPLICAS.update(ctx.tx, secondary, instance_metadata=wanted)
    else:
        SHARES.update(ctx.tx, share, instance_metadata=wanted)
