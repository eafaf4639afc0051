"""Adding a migration's row, and keeping its status up to date."""

from skerry.compute.service import ComputeContext
from skerry.compute.tables import (
    EVACUATION,
    GUESTS,
    IN_PROGRESS,
    LIVE,
    MAIN,
    MIGRATIONS,
    PREVIOUS,
    Guest,
    Migration,
    Server,
)
from skerry.core.database import Transaction

_UNSETTLED = {"migrating", "finished", "pre-migrating", "done", *IN_PROGRESS}


def add_migration(
    ctx: ComputeContext, server: Server, kind: str, status: str, guest: Guest | None, *, runs: bool
) -> Migration:
    """Record that a server is to move to this guest, or that no host was found for it."""
    migration = Migration(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        kind=kind,
        server_id=server.id,
        guest_id=guest.id if guest else "",
        status=status,
        source=server.host or "",
        destination=guest.host if guest else "",
        was_running=runs,
    )
    return MIGRATIONS.insert(ctx.tx, migration)


def latest_migration(tx: Transaction, server_id: str) -> Migration:
    return MIGRATIONS.all(tx, server_id=server_id)[-1]


def update_migration_status(tx: Transaction, server: Server, *, reverting: bool) -> None:
    """Derive the status of a server's open migrations from the guests that it has now.

    This gives the right status however the operation ended: by finishing, by failing, or by losing
    the server to a later request.
    """
    for migration in MIGRATIONS.all(tx, server_id=server.id, status=_UNSETTLED):
        if (status := _status_now(tx, migration, reverting=reverting)) != migration.status:
            MIGRATIONS.update(tx, migration, status=status)


def _status_now(tx: Transaction, migration: Migration, *, reverting: bool) -> str:
    has_moved = GUESTS.first(tx, id=migration.guest_id, role=MAIN)
    if migration.kind == LIVE:
        failed = "cancelled" if migration.wanted_end == "abort" else "error"
        return "completed" if has_moved else failed
    if migration.kind == EVACUATION:
        if not (has_moved or migration.status == "done"):
            return "error"
        is_left = GUESTS.first(tx, server_id=migration.server_id, host=migration.source)
        return "done" if is_left else "completed"
    if has_moved:
        is_open = GUESTS.first(tx, server_id=migration.server_id, role=PREVIOUS)
        return "finished" if is_open else "confirmed"
    if migration.status == "migrating":
        return "error"
    return "reverted" if reverting else "confirmed"
