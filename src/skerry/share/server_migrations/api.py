"""The actions of a share server that check, start, watch, complete and cancel its migration."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.migrations.progress import NewTaskState
from skerry.share.server_migrations.cancel import cancel_server_migration
from skerry.share.server_migrations.check import ServerMigration, plan_migration
from skerry.share.server_migrations.complete import complete_server_migration
from skerry.share.server_migrations.progress import migration_progress, set_task_state
from skerry.share.server_migrations.start import start_server_migration
from skerry.share.server_migrations.views import check_view

routes = Routes("/v2")

_SERVER = "/share-servers/{server_id}"


@routes.action(_SERVER, "migration_check", since=mv.SERVER_MIGRATION, allow=ADMIN, status=200)
def check(call: ShareCall, server_id: str, body: ServerMigration) -> Json:
    return check_view(body, plan_migration(call, server_id, body))


@routes.action(_SERVER, "migration_start", since=mv.SERVER_MIGRATION, allow=ADMIN)
def start(call: ShareCall, server_id: str, body: ServerMigration) -> None:
    start_server_migration(call, server_id, body)


@routes.action(
    _SERVER, "migration_get_progress", since=mv.SERVER_MIGRATION, allow=ADMIN, status=200
)
def show_progress(call: ShareCall, server_id: str) -> Json:
    destination, task_state = migration_progress(call, server_id)
    return {
        "total_progress": destination.progress,
        "task_state": task_state,
        "destination_share_server_id": destination.id,
    }


@routes.action(_SERVER, "migration_complete", since=mv.SERVER_MIGRATION, allow=ADMIN, status=200)
def complete(call: ShareCall, server_id: str) -> Json:
    return {"destination_share_server_id": complete_server_migration(call, server_id).id}


@routes.action(_SERVER, "migration_cancel", since=mv.SERVER_MIGRATION, allow=ADMIN)
def cancel(call: ShareCall, server_id: str) -> None:
    cancel_server_migration(call, server_id)


@routes.action(_SERVER, "reset_task_state", since=mv.SERVER_MIGRATION, allow=ADMIN)
def reset_task_state(call: ShareCall, server_id: str, body: NewTaskState) -> None:
    set_task_state(call, server_id, body.task_state)
