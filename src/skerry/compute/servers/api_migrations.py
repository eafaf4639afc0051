"""The routes that move a server live or evacuate it, and those of /servers/ID/migrations."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.migrations.views import live_migration_view
from skerry.compute.servers.evacuate import Evacuation, evacuate_server
from skerry.compute.servers.live_migrate import LiveMigration, live_migrate_server
from skerry.compute.servers.live_migration_control import (
    abort_live_migration,
    force_complete_live_migration,
    get_live_migration,
    live_migrations_of,
)
from skerry.core.fields import Json
from skerry.http.policy import ADMIN, MANAGER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_MIGRATIONS = f"{SERVER}/migrations"
_MIGRATION = _MIGRATIONS + "/{migration_id}"


@routes.action(SERVER, "os-migrateLive", allow=MANAGER)
def live_migrate(call: ComputeCall, server_id: str, body: LiveMigration) -> None:
    live_migrate_server(call, server_id, body, call.version)


@routes.action(SERVER, "evacuate", allow=ADMIN, status=200)
def evacuate(call: ComputeCall, server_id: str, body: Evacuation) -> Json | None:
    password = evacuate_server(call, server_id, body, call.version)
    return call.versioned(until=mv.NO_SHARED_STORAGE_FLAG, adminPass=password) or None


@routes.get(_MIGRATIONS, since=mv.SERVER_MIGRATIONS, allow=MANAGER)
def index(call: ComputeCall, server_id: str) -> Json:
    found = live_migrations_of(call, server_id)
    return {"migrations": [live_migration_view(call, each) for each in found]}


@routes.get(_MIGRATION, since=mv.SERVER_MIGRATIONS, allow=ADMIN)
def show(call: ComputeCall, server_id: str, migration_id: str) -> Json:
    migration = get_live_migration(call, server_id, migration_id)
    return {"migration": live_migration_view(call, migration)}


@routes.delete(_MIGRATION, since=mv.ABORT_MIGRATION, allow=MANAGER, status=202)
def abort(call: ComputeCall, server_id: str, migration_id: str) -> None:
    also_queued = call.at_least(mv.ABORT_QUEUED_MIGRATION)
    abort_live_migration(call, server_id, migration_id, also_queued=also_queued)


@routes.action(_MIGRATION, "force_complete", since=mv.FORCE_COMPLETE, allow=MANAGER)
def force_complete(call: ComputeCall, server_id: str, migration_id: str) -> None:
    force_complete_live_migration(call, server_id, migration_id)
