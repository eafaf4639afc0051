"""The records of deleted servers, which are kept for `compute.deleted_server_days`."""

from datetime import timedelta

from msgspec import structs

from skerry.compute.instance_actions.records import close_action, delete_history
from skerry.compute.service import ComputeService
from skerry.compute.tables import DELETED_SERVERS, MIGRATIONS, Server
from skerry.core.database import Transaction

_FORGOTTEN = dict.fromkeys(("user_data", "public_key", "encrypted_password", "operation_id"))
_MOST_AT_ONCE = 1000


def record_deletion(tx: Transaction, server: Server) -> None:
    """Keep a server's row, without what only its guest needed, and end its last action."""
    close_action(tx, server)
    MIGRATIONS.delete_all(tx, server_id=server.id)
    left = structs.replace(server, status="deleted", terminated_at=tx.now, runs=False, **_FORGOTTEN)
    DELETED_SERVERS.update(tx, DELETED_SERVERS.insert(tx, left), created_at=server.created_at)


def prune_deleted_servers(service: ComputeService, tx: Transaction) -> None:
    kept_from = tx.now - timedelta(days=service.settings.deleted_server_days)
    old = DELETED_SERVERS.select(DELETED_SERVERS.c.updated_at < kept_from).limit(_MOST_AT_ONCE)
    for server in DELETED_SERVERS.query(tx, old):
        delete_history(tx, server)
        DELETED_SERVERS.delete(tx, server)
