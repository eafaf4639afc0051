"""A resource's operations and their steps, from what the event log and the engine hold anyway."""

from collections import Counter
from datetime import datetime
from typing import Literal

from msgspec import Struct

from skerry.core import events, messages
from skerry.core.database import Transaction
from skerry.core.engine import Engine, FinishedStep
from skerry.core.fields import Json
from skerry.core.lifecycle import Resource, action_of
from skerry.core.messages import MESSAGES, Message

MAX_RUNS = 20
MAX_ALIKE = 5  # Of one kind of operation, or a replica's syncs would hide all else.
_EVENTS_READ = 400

Outcome = Literal["running", "succeeded", "failed", "superseded"]


class Run(Struct, frozen=True, kw_only=True):
    name: str  # "volume.create".
    request_id: str | None
    started_at: datetime
    seconds: float | None  # So far, if it is running.
    outcome: Outcome
    failure: str | None
    steps: list[FinishedStep]
    warnings: list[str] = []  # What its owner was told of it, other than a failure.


def runs(tx: Transaction, engine: Engine, resource: Resource) -> list[Run]:
    """Return the latest operations, oldest first."""
    tx.refuse_brevity()  # The engine reads the steps on a connection of its own.
    grouped: dict[str, list[Json]] = {}
    for event in events.latest(tx, _EVENTS_READ, resource_id=resource.id):
        if event["operation_id"]:
            grouped.setdefault(event["operation_id"], []).insert(0, event)
    alike: Counter[str] = Counter()
    found: list[Run] = []
    for operation_id, own in grouped.items():
        alike[name := action_of(operation_id)] += 1
        if alike[name] <= MAX_ALIKE and len(found) < MAX_RUNS:
            found.insert(0, _run(tx, engine, resource, own[0], own[-1]))
    return found


def _run(tx: Transaction, engine: Engine, resource: Resource, first: Json, last: Json) -> Run:
    name, _, phase = last["event_type"].rpartition(".")
    told = _messages(tx, resource, first)
    outcome: Outcome
    ended_at, message = last["created_at"], None
    if phase == "end":
        outcome = "succeeded"
    elif phase == "error":
        outcome = "failed"
        failures = (each for each in told if each.created_at >= ended_at and not each.is_warning)
        message = next((each.text for each in failures), None)
    elif resource.operation_id == last["operation_id"]:
        outcome, ended_at = "running", tx.now
    else:
        outcome, ended_at = "superseded", None
    steps = engine.steps(first["operation_id"])
    # The last event is stamped within the last step, before that has committed.
    worked = sum(step.seconds for step in steps)
    return Run(
        name=name,
        request_id=first["request_id"],
        started_at=first["created_at"],
        seconds=ended_at
        and round(max((ended_at - first["created_at"]).total_seconds(), worked), 3),
        outcome=outcome,
        failure=message,
        steps=steps,
        warnings=[each.text for each in told if each.is_warning and each.action == name],
    )


def _messages(tx: Transaction, resource: Resource, first: Json) -> list[Message]:
    """Return what the request that began with this event has told the resource's project."""
    since, whose = MESSAGES.c.created_at >= first["created_at"], first["project_id"]
    about = messages.concerning(resource.id)
    return MESSAGES.all(tx, about, since, project_id=whose, request_id=first["request_id"])
