"""Instance actions and shutdowns as JSON."""

from datetime import datetime

from skerry.compute.api_common import ComputeCall
from skerry.compute.instance_actions.shutdowns import describe_shutdown
from skerry.compute.tables import Action, Shutdown
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def action_view(call: ComputeCall, action: Action, shutdown: Shutdown | None) -> Json:
    sentences = (action.failure, shutdown and describe_shutdown(shutdown))
    return {
        "action": action.name,
        "instance_uuid": action.server_id,
        "request_id": action.request_id,
        "user_id": action.user_id,
        "project_id": action.project_id,
        "start_time": to_microsecond(action.created_at),
        "message": " ".join(sentence for sentence in sentences if sentence) or None,
    }


def action_detail_view(call: ComputeCall, action: Action, shutdown: Shutdown | None) -> Json:
    """Render an action with its events: the guest's shutdown if there was one, and the action."""
    name = f"compute_{action.name}" + ("" if action.name == "extend_volume" else "_instance")
    events = [_event_view(name, action.created_at, action.finished_at, failed=bool(action.failure))]
    if shutdown:
        name = f"guest_shutdown_{shutdown.outcome}"
        events.insert(0, _event_view(name, shutdown.started_at, shutdown.finished_at))
    return {**action_view(call, action, shutdown), "events": events}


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
    name: str, began: datetime, ended: datetime | None, *, failed: bool = False
) -> Json:
    return {
        "event": name,
        "start_time": to_microsecond(began),
        "finish_time": ended and to_microsecond(ended),
        "result": ended and ("Error" if failed else "Success"),
        "traceback": None,
    }
