"""Action records and migrations, and under /skerry/v1 what Nova has no place for: shutdowns."""

from datetime import datetime

from skerry.compute import history
from skerry.compute.api.common import SERVER, ComputeCall, number_of
from skerry.compute.tables import (
    ACTIONS,
    MIGRATIONS,
    SERVERS,
    SHUTDOWNS,
    Action,
    Migration,
    Shutdown,
)
from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, READER, Routes
from skerry.http.times import to_microsecond

routes = Routes("/v2.1")


@routes.get(f"{SERVER}/os-instance-actions", allow=READER)
def index_actions(call: ComputeCall, server_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    shutdowns = {each.id: each for each in SHUTDOWNS.all(call.tx, server_id=server.id)}
    found = reversed(ACTIONS.all(call.tx, server_id=server.id))
    return {"instanceActions": [_action(each, shutdowns.get(each.id)) for each in found]}


@routes.get(SERVER + "/os-instance-actions/{request_id}", allow=READER)
def show_action(call: ComputeCall, server_id: str, request_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    if (action := ACTIONS.first(call.tx, server_id=server.id, request_id=request_id)) is None:
        raise ACTIONS.not_found(request_id)
    name = f"compute_{action.name}" + ("" if action.name == "extend_volume" else "_instance")
    events = [_event(name, action.created_at, action.finished_at, failed=bool(action.failure))]
    if shutdown := SHUTDOWNS.find(call.tx, action.id):
        name = f"guest_shutdown_{shutdown.outcome}"
        events.insert(0, _event(name, shutdown.started_at, shutdown.finished_at))
    return {"instanceAction": _action(action, shutdown) | {"events": events}}


@routes.get("/os-migrations", allow=ADMIN)
def index_migrations(call: ComputeCall) -> Json:
    host, found = call.query.text("host"), reversed(MIGRATIONS.all(call.tx))
    views = (_migration(each) for each in found if host in (None, each.source, each.destination))
    keys = ("status", "instance_uuid", "source_compute")
    return {"migrations": [view for view in views if call.query.admits(view, *keys)]}


def index_shutdowns(ctx: Context[object], server_id: str) -> Json:
    found = SHUTDOWNS.all(ctx.tx, server_id=ctx.owned(SERVERS, server_id).id)
    return {"shutdowns": [_shutdown(each, ctx.tx.now) for each in found]}


def _action(action: Action, shutdown: Shutdown | None) -> Json:
    told = (action.failure, shutdown and history.tell(shutdown))
    return {
        "action": action.name,
        "instance_uuid": action.server_id,
        "request_id": action.request_id,
        "user_id": action.user_id,
        "project_id": action.project_id,
        "start_time": to_microsecond(action.created_at),
        "message": " ".join(sentence for sentence in told if sentence) or None,
    }


def _event(name: str, began: datetime, ended: datetime | None, *, failed: bool = False) -> Json:
    return {
        "event": name,
        "start_time": to_microsecond(began),
        "finish_time": ended and to_microsecond(ended),
        "result": ended and ("Error" if failed else "Success"),
        "traceback": None,
    }


def _shutdown(shutdown: Shutdown, now: datetime) -> Json:
    return {
        "action": shutdown.action,
        "request_id": shutdown.request_id,
        "shutdown_type": "HARD" if shutdown.hard else "SOFT",
        "timeout": (shutdown.deadline - shutdown.started_at).total_seconds(),
        "signals": shutdown.signals,
        "seconds": round(((shutdown.finished_at or now) - shutdown.started_at).total_seconds(), 3),
        "outcome": shutdown.outcome,
        "reason": shutdown.reason,
        "summary": history.tell(shutdown),
        "started_at": to_microsecond(shutdown.started_at),
        "finished_at": shutdown.finished_at and to_microsecond(shutdown.finished_at),
    }


def _migration(migration: Migration) -> Json:
    return {
        "id": number_of(migration),
        "instance_uuid": migration.server_id,
        "status": migration.status,
        "source_compute": migration.source,
        "source_node": migration.source,
        "dest_compute": migration.destination,
        "dest_node": migration.destination,
        "dest_host": None,
        "old_instance_type_id": None,
        "new_instance_type_id": None,
        "created_at": to_microsecond(migration.created_at),
        "updated_at": to_microsecond(migration.updated_at),
    }
