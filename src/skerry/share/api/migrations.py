from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.routes import ADMIN, Routes
from skerry.share import microversions as mv
from skerry.share import migrations
from skerry.share.api.common import ShareCall
from skerry.share.api.shares import SHARE
from skerry.share.tables import SHARES

routes = Routes("/v2")


class NewTaskState(Struct):
    task_state: str | None


@routes.action(SHARE, "migration_start", since=mv.V2_29, allow=ADMIN)
def start(call: ShareCall, share_id: str, body: migrations.NewMigration) -> Reply:
    moves = migrations.start(call, share_id, body, type_limits_zones=call.at_least(mv.V2_48))
    return Reply(status=202 if moves else 200)


@routes.action(SHARE, "migration_complete", since=mv.V2_22, allow=ADMIN)
def complete(call: ShareCall, share_id: str) -> None:
    migrations.complete(call, share_id)


@routes.action(SHARE, "migration_cancel", since=mv.V2_22, allow=ADMIN)
def cancel(call: ShareCall, share_id: str) -> None:
    migrations.cancel(call, share_id)


@routes.action(SHARE, "migration_get_progress", since=mv.V2_22, allow=ADMIN, status=200)
def show_progress(call: ShareCall, share_id: str) -> Json:
    share = call.owned(SHARES, share_id)
    told = {"task_state": share.task_state, "total_progress": migrations.progress(call, share)}
    return told | call.versioned(since=mv.V2_59, details={})


@routes.action(SHARE, "reset_task_state", since=mv.V2_22, allow=ADMIN)
def reset_task_state(call: ShareCall, share_id: str, body: NewTaskState) -> None:
    migrations.reset_task_state(call, share_id, body.task_state)
