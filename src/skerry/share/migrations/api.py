"""The actions of a share that start, complete, cancel and watch its migration."""

from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import SHARE_PATH, ShareCall
from skerry.share.migrations.cancel import cancel_migration
from skerry.share.migrations.complete import complete_migration
from skerry.share.migrations.progress import NewTaskState, migration_progress, set_task_state
from skerry.share.migrations.start import NewMigration, start_migration
from skerry.share.tables import SHARES

routes = Routes("/v2")


@routes.action(SHARE_PATH, "migration_start", since=mv.MIGRATION_START, allow=ADMIN)
def start(call: ShareCall, share_id: str, body: NewMigration) -> Reply:
    moves = start_migration(call, share_id, body, check_type_zones=call.at_least(mv.TYPE_ZONES))
    return Reply(status=202 if moves else 200)


@routes.action(SHARE_PATH, "migration_complete", since=mv.MIGRATION_ACTIONS, allow=ADMIN)
def complete(call: ShareCall, share_id: str) -> None:
    complete_migration(call, share_id)


@routes.action(SHARE_PATH, "migration_cancel", since=mv.MIGRATION_ACTIONS, allow=ADMIN)
def cancel(call: ShareCall, share_id: str) -> None:
    cancel_migration(call, share_id)


@routes.get(f"{SHARE_PATH}/migration-progress", since=mv.MIGRATION_PROGRESS_ROUTE, allow=ADMIN)
@routes.action(
    SHARE_PATH, "migration_get_progress", since=mv.MIGRATION_ACTIONS, allow=ADMIN, status=200
)
def show_progress(call: ShareCall, share_id: str) -> Json:
    share = call.owned(SHARES, share_id)
    # Manila counts a migration that was given up as done. Skerry's release, to 2.67, said 0.
    is_over = share.task_state in ("migration_cancelled", "migration_error")
    is_done = is_over and call.version > mv.ONLY_HOST_HINT
    return {
        "task_state": share.task_state,
        "total_progress": 100 if is_done else migration_progress(call, share),
        **call.versioned(since=mv.MIGRATION_DETAILS, details={}),
    }


@routes.action(SHARE_PATH, "reset_task_state", since=mv.MIGRATION_ACTIONS, allow=ADMIN)
def reset_task_state(call: ShareCall, share_id: str, body: NewTaskState) -> None:
    set_task_state(call, share_id, body.task_state)
