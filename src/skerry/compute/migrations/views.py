"""Migrations as JSON."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall, number_of
from skerry.compute.tables import IN_PROGRESS, Migration
from skerry.core.fields import Json
from skerry.http.times import to_microsecond

_FIGURES = [
    f"{kind}_{part}_bytes"
    for kind in ("memory", "disk")
    for part in ("total", "processed", "remaining")
]


def migration_view(call: ComputeCall, migration: Migration) -> Json:
    """Render a row of /os-migrations."""
    links = call.links(f"servers/{migration.server_id}/migrations", str(number_of(migration)))
    link = {"links": links} if migration.status in IN_PROGRESS else {}
    return {
        **_common_fields(call, migration),
        "instance_uuid": migration.server_id,
        "old_instance_type_id": None,
        "new_instance_type_id": None,
        **call.versioned(since=mv.SERVER_MIGRATIONS, migration_type=migration.kind),
        **(link if call.at_least(mv.SERVER_MIGRATIONS) else {}),
    }


def live_migration_view(call: ComputeCall, migration: Migration) -> Json:
    """Render a live migration that is in progress."""
    return {
        **_common_fields(call, migration),
        "server_uuid": migration.server_id,
        **{name: migration.progress.get(name) for name in _FIGURES},
    }


def _common_fields(call: ComputeCall, migration: Migration) -> Json:
    """Only an administrator is told the hosts."""
    source, destination = (
        host if host and call.caller.is_admin else None
        for host in (migration.source, migration.destination)
    )
    return {
        "id": number_of(migration),
        "status": migration.status,
        "source_compute": source,
        "source_node": source,
        "dest_compute": destination,
        "dest_node": destination,
        "dest_host": None,
        "created_at": to_microsecond(migration.created_at),
        "updated_at": to_microsecond(migration.updated_at),
        **call.versioned(since=mv.MIGRATION_PAGES, uuid=migration.id),
        **call.versioned(
            since=mv.MIGRATION_OWNER, user_id=migration.user_id, project_id=migration.project_id
        ),
    }
