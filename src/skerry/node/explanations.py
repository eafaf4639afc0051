"""The replies of `skerry explain`, about an existing resource or about a dry run of a request."""

import hashlib
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct, structs

from skerry.compute.instance_actions.api import index_shutdowns
from skerry.compute.scheduler.hints import Hints
from skerry.compute.servers.create import NewServer, create_servers
from skerry.compute.tables import SERVERS, Server
from skerry.core.context import Context
from skerry.core.errors import Invalid, NotFound, OverQuota, Unavailable
from skerry.core.fields import Json
from skerry.explain import decisions, timeline
from skerry.explain.decisions import Decision, StoredVerdict
from skerry.explain.summary import summarize
from skerry.explain.timeline import Run
from skerry.http import bodies
from skerry.http.microversions import LATEST
from skerry.node.cloud import Cloud
from skerry.share.replicas.create import NewReplica, create_replica
from skerry.share.shares.create import NewShare, create_share
from skerry.share.tables import SHARES, Replica, Share, find_instance
from skerry.volume.scheduler.hints import Hints as VolumeHints
from skerry.volume.tables import VOLUMES, Volume
from skerry.volume.volumes.create import NewVolume, create_volume

Explainable = Volume | Share | Replica | Server

_REQUESTS: dict[str, type[Struct]] = {
    "volume": NewVolume,
    "share": NewShare,
    "replica": NewReplica,
    "server": NewServer,
}


class Attempt(Struct, frozen=True, kw_only=True):
    """One run of the scheduler for a resource."""

    at: datetime
    wanted: dict[str, int]
    chosen: str | None
    candidates: list[StoredVerdict]
    summary: str = ""  # The same in a sentence or two.


class Explanation(Struct, frozen=True, kw_only=True):
    kind: str
    id: str | None = None  # None for a dry run, as are the next two.
    name: str | None = None
    status: str | None = None
    fault: str | None = None
    attempts: list[Attempt]
    operations: list[Run] = []
    image_route: str | None = None
    shutdowns: list[Json] = []


def of_resource(ctx: Context[Cloud], resource_id: str) -> Explanation:
    kind, record = _find(ctx, resource_id)
    # A place is chosen for an instance of a share, and a promotion changes which one that is.
    placed = {record.id, record.instance_id} if isinstance(record, Share) else {record.id}
    shutdowns = index_shutdowns(ctx, record.id)["shutdowns"] if isinstance(record, Server) else []
    explanation = Explanation(
        kind=kind,
        id=resource_id,
        name=None if isinstance(record, Replica) else record.name,
        status=record.status,
        fault=record.fault,
        attempts=[_attempt(ctx, kind, each) for each in decisions.about(ctx.tx, placed)],
        operations=timeline.runs(ctx.tx, ctx.service.engine, record),
        image_route=record.image_route if isinstance(record, Volume) else None,
        shutdowns=shutdowns[-timeline.MAX_RUNS :],
    )
    return _for_caller(ctx, explanation)


def of_request(ctx: Context[Cloud], body: Json) -> Explanation:
    """Make a dry run: admit the request in a transaction that is then rolled back."""
    kind, request = _parse(body)
    with ctx.tx.dry_run() as tx:
        rehearsing = Context(ctx.service, tx, ctx.caller, outside_results=ctx.outside_results)
        try:
            fault = _find(rehearsing, _make(rehearsing, request, body))[1].fault
        except (OverQuota, Unavailable) as error:
            fault = str(error)
        attempts = [_attempt(rehearsing, kind, each) for each in decisions.made_in(tx)]
    return _for_caller(ctx, Explanation(kind=kind, fault=fault, attempts=attempts))


def _parse(body: Json) -> tuple[str, Struct]:
    if len(kinds := body.keys() & _REQUESTS.keys()) != 1:
        raise Invalid(f"A dry run is of exactly one of: {', '.join(_REQUESTS)}.")
    request: Struct = bodies.convert(body, _REQUESTS[kind := kinds.pop()], kind, version=LATEST)
    # Refuse a misspelt field, which the services would ignore, making the answer misleading.
    if unknown := sorted(body[kind].keys() - set(request.__struct_encode_fields__)):
        raise Invalid(f"A request for a {kind} has no field '{unknown[0]}'.")
    return kind, request


def _make(ctx: Context[Cloud], request: Struct, body: Json) -> str:
    def hints(kind: type[Struct]) -> Any:
        return bodies.convert(
            {"scheduler_hints": {}} | body, kind, "scheduler_hints", version=LATEST
        )

    cloud = ctx.service
    if isinstance(request, NewVolume):
        return create_volume(ctx.on(cloud.volumes), request, hints(VolumeHints)).id
    if isinstance(request, NewServer):
        made = create_servers(ctx.on(cloud.compute), request, hints(Hints), LATEST)
        return made.servers[-1].id
    if isinstance(request, NewReplica):
        return create_replica(ctx.on(cloud.shares), request).share.instance_id
    assert isinstance(request, NewShare)
    return create_share(ctx.on(cloud.shares), request).id


def _find(ctx: Context[Cloud], resource_id: str) -> tuple[str, Explainable]:
    instance = find_instance(ctx.tx, resource_id)
    found: dict[str, Explainable | None] = {
        "volume": VOLUMES.find(ctx.tx, resource_id),
        "share": SHARES.find(ctx.tx, resource_id),
        "replica": (instance.replica or instance.share) if instance and instance.state else None,
        "server": SERVERS.find(ctx.tx, resource_id),
    }
    for kind, record in found.items():
        if record and ctx.caller.may_access(record):
            return kind, record
    raise NotFound(f"There is no volume, share, replica or server {resource_id}.")


def _attempt(ctx: Context[Cloud], kind: str, decision: Decision) -> Attempt:
    """A caller who is no administrator gets no name or figure of a back end."""
    rulings = msgspec.convert(decision.rulings, list[StoredVerdict])
    noun = "host" if kind == "server" else "pool"
    if not ctx.caller.is_admin:
        numbers, veiled = _numbers(ctx, kind, [each.name for each in rulings]), _veil(ctx.service)
        rulings = [
            structs.replace(each, name=f"{noun} {numbers[each.name]}", reason=veiled(each.reason))
            for each in rulings
        ]
    summary = summarize(rulings, noun)
    if not ctx.caller.is_admin:
        rulings = [structs.replace(each, detail=None, weights={}) for each in rulings]
    return Attempt(
        at=decision.created_at,
        wanted=decision.wanted,
        chosen=rulings[0].name if rulings and not rulings[0].removed_by else None,
        candidates=rulings,
        summary=summary,
    )


def _numbers(ctx: Context[Cloud], kind: str, named: Sequence[str]) -> dict[str, int | str]:
    """Number pools or hosts alike for all of a project's resources, and differently for another's.

    One that no longer exists gets a few characters of its digest instead.
    """

    def digest(name: str) -> str:
        return hashlib.sha256(f"{ctx.caller.project_id} {name}".encode()).hexdigest()

    cloud = ctx.service
    pools = cloud.volumes.pools if kind == "volume" else cloud.shares.pools
    present = list(cloud.compute.hosts) if kind == "server" else pools.names()
    numbers = {name: number for number, name in enumerate(sorted(present, key=digest), 1)}
    return {name: numbers.get(name) or digest(name)[:6] for name in named}


def _veil(cloud: Cloud) -> Callable[[str | None], str | None]:
    backends = cloud.backends
    names = (each.name for each in (*backends.volumes, *backends.shares, *backends.hosts))
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"\b(?:[\w.-]+@)?(?:{any_name})(?:#[\w-]+)?\b")
    return lambda text: text and pattern.sub("(hidden)", text)


def _for_caller(ctx: Context[Cloud], whole: Explanation) -> Explanation:
    """Hide the names of back ends in failures from a caller who is no administrator."""
    if ctx.caller.is_admin:
        return whole
    veiled = _veil(ctx.service)

    def run(each: Run) -> Run:
        steps = [structs.replace(step, failure=veiled(step.failure)) for step in each.steps]
        warnings = [veiled(text) for text in each.warnings]
        return structs.replace(each, failure=veiled(each.failure), steps=steps, warnings=warnings)

    operations = list(map(run, whole.operations))
    return structs.replace(whole, fault=veiled(whole.fault), operations=operations)
