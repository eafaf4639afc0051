"""`skerry explain`: a client of the public API."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from skerry.cli import printing, sign_in
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.explain.decisions import StoredVerdict
from skerry.explain.timeline import Run
from skerry.node.explanations import Attempt, Explanation

_PATH = "/skerry/v1/explain"


def resource(state_dir: Path | None, cloud: str, resource_id: str, *, as_json: bool) -> None:
    api = sign_in.client(state_dir, cloud)
    _show(api.get(f"{_PATH}/{quote(resource_id, safe='')}"), as_json=as_json)


def dry_run(
    state_dir: Path | None, cloud: str, kind: str, fields: Sequence[str], *, as_json: bool
) -> int:
    """Return the exit status, which is 1 if the request would fail."""
    request = dict(map(_field, fields))
    body: Json = {kind: request}
    if kind in ("volume", "server") and "scheduler_hints" in request:  # Theirs go beside the body.
        body["scheduler_hints"] = request.pop("scheduler_hints")
    _show(answer := sign_in.client(state_dir, cloud).post(_PATH, **body), as_json=as_json)
    return int(bool(answer["fault"]))


def _field(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise Invalid(f"A field of the request is KEY=VALUE, not '{text}'.")
    try:
        return key, msgspec.json.decode(value) if value.startswith(("[", "{")) else value
    except msgspec.DecodeError:
        raise Invalid(f"The value of {key} is not valid JSON: {value}") from None


def _show(document: Json, *, as_json: bool) -> None:
    if as_json:
        printing.as_json(document)
    else:
        printing.lines(_tell(msgspec.convert(document, Explanation)))


def _tell(told: Explanation) -> Iterator[str]:
    if told.id:
        named = f" ({told.name})" if told.name else ""
        yield f"{told.kind.capitalize()} {told.id}{named} is {told.status}."
    else:
        yield f"The {told.kind} would {'fail' if told.fault else 'be placed'}. Nothing was made."
    if told.fault:
        yield told.fault
    for number, attempt in enumerate(told.attempts, 1):
        yield from ("", *_placement(number, attempt))
    if told.image_route:
        yield from ("", f"Image route: {told.image_route}")
    for run in told.operations:
        yield from ("", *_operation(run))
    for each in told.shutdowns:
        why = f" ({each['reason']})" if each["reason"] else ""
        took = f"{printing.span(each['seconds'])} of {each['timeout']:g} s"
        yield ""
        yield f"Shutdown for {each['action']}: {each['outcome']}{why}, {took}"


def _placement(number: int, attempt: Attempt) -> Iterator[str]:
    wanted = ", ".join(f"{amount} {unit}" for unit, amount in attempt.wanted.items())
    yield f"Placement {number}, for {wanted}: {attempt.chosen or 'nothing fits'}"
    yield attempt.summary
    yield from printing.columns([_ruling(each, attempt.chosen) for each in attempt.candidates])


def _ruling(ruling: StoredVerdict, chosen: str | None) -> list[str]:
    if ruling.removed_by:
        return [ruling.removed_by, ruling.zone, f"{ruling.name}: {ruling.detail or ruling.reason}"]
    weights = [f"{name} {weight:.12g}" for name, weight in ruling.weights.items()]
    figures = ", ".join(filter(None, [f"score {ruling.score:g}", *weights, ruling.reason]))
    verdict = "chosen" if ruling.name == chosen else "passed"
    return [verdict, ruling.zone, f"{ruling.name}: {figures}"]


def _operation(run: Run) -> Iterator[str]:
    took = "" if run.seconds is None else f", {printing.span(run.seconds)}"
    yield f"{run.name} at {run.started_at:%Y-%m-%d %H:%M:%S} UTC: {run.outcome}{took}"
    yield from printing.columns(
        [[step.name, printing.span(step.seconds), step.failure or ""] for step in run.steps]
    )
    yield from run.warnings
