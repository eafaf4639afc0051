from skerry.compute.tables import GUESTS, MAIN, MIGRATIONS, PREVIOUS, Server
from skerry.core.database import Transaction


def update_migration_status(tx: Transaction, server: Server, *, reverting: bool) -> None:
    """Read a migration's status from the guests that are left, whichever way that came about."""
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
