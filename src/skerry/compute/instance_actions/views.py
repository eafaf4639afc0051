"""Instance actions and shutdowns as JSON."""

from collections.abc import Sequence
from datetime import datetime

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall, host_id
from skerry.compute.instance_actions.shutdowns import describe_shutdown
from skerry.compute.tables import SHUTDOWNS, Action, Shutdown
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def action_views(call: ComputeCall, actions: Sequence[Action]) -> list[Json]:
    found = SHUTDOWNS.all(call.tx, id={action.id for action in actions})
    shutdowns = {shutdown.id: shutdown for shutdown in found}
    return [_action_view(call, action, shutdowns.get(action.id)) for action in actions]


def _action_view(call: ComputeCall, action: Action, shutdown: Shutdown | None) -> Json:
    sentences = (action.failure, shutdown and describe_shutdown(shutdown))
    return {
        "action": action.name,
        "instance_uuid": action.server_id,
        "request_id": action.request_id,
        "user_id": action.user_id,
        "project_id": action.project_id,
        "start_time": to_microsecond(action.created_at),
        "message": " ".join(sentence for sentence in sentences if sentence) or None,
        **call.versioned(since=mv.ACTION_PAGES, updated_at=to_microsecond(action.updated_at)),
    }


def action_detail_view(call: ComputeCall, action: Action, shutdown: Shutdown | None) -> Json:
    """Render an action with its events: the guest's shutdown if there was one, and the action."""
    name = f"compute_{action.name}" + ("" if action.name == "extend_volume" else "_instance")
    events = [
        _event_view(call, action, name, action.created_at, action.finished_at, action.failure)
    ]
    if shutdown:
        name = f"guest_shutdown_{shutdown.outcome}"
        events.insert(0, _event_view(call, action, name, shutdown.started_at, shutdown.finished_at))
    return {**_action_view(call, action, shutdown), "events": events}


def shutdown_view(shutdown: Shutdown, now: datetime) -> Json:
    return {
        "action": shutdown.action,
        "request_id": shutdown.request_id,
        "shutdown_type": "HARD" if shutdown.hard else "SOFT",
        "timeout": (shutdown.deadline - shutdown.started_at).total_seconds(),
        "signals": shutdown.signals,
        "seconds": round(((shutdown.finished_at or now) - shutdown.started_at).total_seconds(), 3),
        "outcome": shutdown.outcome,
        "reason": shutdown.reason,
        "summary": describe_shutdown(shutdown),
        "started_at": to_microsecond(shutdown.started_at),
        "finished_at": shutdown.finished_at and to_microsecond(shutdown.finished_at),
    }


def _event_view(
    call: ComputeCall,
    action: Action,
    name: str,
    began: datetime,
    ended: datetime | None,
    failure: str | None = None,
) -> Json:
    hides_traceback = call.at_least(mv.ACTION_EVENTS) and not call.caller.is_admin
    return {
        "event": name,
        "start_time": to_microsecond(began),
        "finish_time": ended and to_microsecond(ended),
        "result": ended and ("Error" if failure else "Success"),
        **({} if hides_traceback else {"traceback": None}),
        **call.versioned(since=mv.EVENT_HOST, hostId=host_id(action.project_id, action.host)),
        **call.for_admin(call.versioned(since=mv.EVENT_HOST, host=action.host or "")),
        **call.for_admin(call.versioned(since=mv.EVENT_DETAILS, details=failure)),
    }
