"""Finding a server's live migration, aborting it, and forcing it to complete."""

from skerry.compute.api_common import number_of
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.service import ComputeContext
from skerry.compute.tables import IN_PROGRESS, MIGRATIONS, SERVERS, Migration, Server
from skerry.core.errors import Invalid, NotFound, WrongStatus, as_invalid


def live_migrations_of(ctx: ComputeContext, server_id: str) -> list[Migration]:
    """Return those that are in progress."""
    return MIGRATIONS.all(ctx.tx, server_id=ctx.owned(SERVERS, server_id).id, status=IN_PROGRESS)


def get_live_migration(ctx: ComputeContext, server_id: str, number: str) -> Migration:
    return _numbered(live_migrations_of(ctx, server_id), server_id, number)


def abort_live_migration(
    ctx: ComputeContext, server_id: str, number: str, *, also_queued: bool
) -> None:
    server = _get_migrating_server(ctx, server_id)
    migration = _numbered(MIGRATIONS.all(ctx.tx, server_id=server.id), server.id, number)
    _require_status(migration, "running", *(["queued", "preparing"] if also_queued else []))
    MIGRATIONS.update(ctx.tx, migration, wanted_end="abort")
    record_completed_action(ctx.tx, ctx.caller, server, "live_migration_cancel")


def force_complete_live_migration(ctx: ComputeContext, server_id: str, number: str) -> None:
    """Have the guest paused, so that it changes no more memory. It runs again where it arrives."""
    server = _get_migrating_server(ctx, server_id)
    if server.state != "active":
        raise WrongStatus(f"Server {server.id} is {server.state} already.")
    with as_invalid():
        migration = _numbered(MIGRATIONS.all(ctx.tx, server_id=server.id), server.id, number)
    _require_status(migration, "running")
    if migration.wanted_end == "abort":
        raise Invalid(f"Migration {number} is being aborted.")
    MIGRATIONS.update(ctx.tx, migration, wanted_end="complete")
    record_completed_action(ctx.tx, ctx.caller, server, "live_migration_force_complete")


def _get_migrating_server(ctx: ComputeContext, server_id: str) -> Server:
    if (server := get_unlocked_server(ctx, server_id)).status != "migrating":
        raise WrongStatus(f"Server {server.id} is {server.status}, and is not migrating.")
    return server


def _numbered(migrations: list[Migration], server_id: str, number: str) -> Migration:
    for migration in migrations:
        if str(number_of(migration)) == number:
            return migration
    raise NotFound(f"Server {server_id} has no live migration {number} in progress.")


def _require_status(migration: Migration, *statuses: str) -> None:
    if migration.status not in statuses:
        raise Invalid(
            f"Migration {number_of(migration)} is {migration.status}, "
            f"and for this it must be {' or '.join(statuses)}."
        )
