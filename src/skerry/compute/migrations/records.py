"""Keeping a migration's status up to date."""

from skerry.compute.tables import GUESTS, MAIN, MIGRATIONS, PREVIOUS, Server
from skerry.core.database import Transaction


def update_migration_status(tx: Transaction, server: Server, *, reverting: bool) -> None:
    """Derive the status of a server's open migrations from the guests that it has now.

    This gives the right status however the operation ended: by finishing, by failing, or by losing
    the server to a later request.
    """
    unsettled = MIGRATIONS.c.status.in_(["migrating", "finished"])
    for migration in MIGRATIONS.all(tx, unsettled, server_id=server.id):
        if GUESTS.first(tx, id=migration.guest_id, role=MAIN):
            status = (
                "finished" if GUESTS.first(tx, server_id=server.id, role=PREVIOUS) else "confirmed"
            )
        elif migration.status == "migrating":
            status = "error"
        else:
            status = "reverted" if reverting else "confirmed"
        MIGRATIONS.update(tx, migration, status=status)
