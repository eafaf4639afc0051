"""Finding a migration's destination, and the rows that are on a server."""

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.share.tables import (
    REPLICAS,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    Share,
    ShareServer,
    Snapshot,
)


def find_destination(tx: Transaction, source: ShareServer) -> ShareServer | None:
    return SERVERS.first(tx, source_server_id=source.id, status="server_migrating_to", is_copy=True)


def get_destination(tx: Transaction, source: ShareServer) -> ShareServer:
    if (destination := find_destination(tx, source)) is None:
        raise Invalid(f"Share server {source.id} is not being migrated.")
    return destination


def share_ids_on(server: ShareServer) -> sa.Select[tuple[str]]:
    return sa.select(SHARES.c.id).where(SHARES.c.share_server_id == server.id)


def snapshots_on(tx: Transaction, server: ShareServer) -> list[Snapshot]:
    return SNAPSHOTS.all(tx, SNAPSHOTS.c.share_id.in_(share_ids_on(server)))


def instances_on(tx: Transaction, server: ShareServer) -> list[Share]:
    """Return the shares whose data a server has, each as it is seen from its instance there."""
    replicas = REPLICAS.all(tx, share_server_id=server.id)
    others = [replica.as_share(SHARES.get(tx, replica.share_id)) for replica in replicas]
    return [*SHARES.all(tx, share_server_id=server.id), *others]
