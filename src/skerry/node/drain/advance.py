"""The periodic task of a drain: it notes the moves that have ended, and starts the next."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any

from msgspec import structs

from skerry.compute.tables import GUESTS
from skerry.core.context import Caller, Context, OutsideCallNeeded
from skerry.core.database import Transaction
from skerry.core.errors import NoValidHost, SkerryError
from skerry.core.lifecycle import is_held
from skerry.core.messages import MESSAGES
from skerry.core.periodic import Task
from skerry.node.cloud import Cloud
from skerry.node.drain.movers import (
    Mover,
    ServerMover,
    ShareMover,
    ShareServerMover,
    VolumeMover,
    share_backends_on,
)
from skerry.node.drain.tables import DRAINS, Drain, Move
from skerry.share import tables as share_tables
from skerry.storage.pools import backend_name

_ROLES = frozenset(["admin", "manager", "member", "reader"])
_UNFINISHED = ("waiting", "moving")

Change = Callable[[Context[Cloud], Drain, Move], Move | None]
"""Gives a move as it is now, or None once its resource has been deleted."""


def drain_tasks(cloud: Cloud) -> Iterator[Task]:
    if cloud.cluster.is_joined:
        with cloud.db.read() as tx:
            drain = DRAINS.find(tx, cloud.cluster.name)
        if drain and drain.state != "finished":
            yield Task("drain this node", partial(advance, cloud))


def advance(cloud: Cloud) -> None:
    """Servers go first, because a volume that is in use can only follow its server."""
    servers = ServerMover(cloud, node := cloud.cluster.name)
    storage = [kind(cloud, node) for kind in (VolumeMover, ShareServerMover, ShareMover)]
    _add_new_moves(cloud, [servers, *storage])
    _advance(cloud, servers, may_start=True)
    has_servers = any(move.state in _UNFINISHED for move in _moves(cloud, servers))
    with cloud.db.read() as tx:  # A share server cannot move while a share is deleted from it.
        has_former_share = _is_deleting_former_share(cloud, tx, node)
    for mover in storage:
        _advance(cloud, mover, may_start=not (has_servers or has_former_share))
    with cloud.db.write() as tx:
        drain = DRAINS.find(tx, node)
        if not drain or any(move.state in _UNFINISHED for move in drain.moves):
            return
        if drain.state == "ending":
            DRAINS.delete(tx, drain)
        elif not (_unlisted(tx, drain, [servers, *storage]) or _is_clearing_up(cloud, tx, drain)):
            DRAINS.update(tx, drain, state="finished")


def _add_new_moves(cloud: Cloud, movers: list[Mover[Any]]) -> None:
    with cloud.db.write() as tx:
        drain = DRAINS.first(tx, id=cloud.cluster.name, state="draining")
        if drain and (new := _unlisted(tx, drain, movers)):
            DRAINS.update(tx, drain, moves=[*drain.moves, *new])


def _unlisted(tx: Transaction, drain: Drain, movers: list[Mover[Any]]) -> list[Move]:
    listed = {move.id for move in drain.moves}
    return [
        Move(noun=mover.noun, id=row.id, name=getattr(row, "name", None))
        for mover in movers
        for row in mover.on_node(tx)
        if row.id not in listed
    ]


def _is_clearing_up(cloud: Cloud, tx: Transaction, drain: Drain) -> bool:
    """Whether what has moved still has a former copy on the node, which is being deleted."""
    backends = share_backends_on(cloud, drain.id)
    moved = {move.id for move in drain.moves if move.state == "moved"}
    return bool(
        GUESTS.first(tx, server_id=moved, host={each.name for each in cloud.compute.hosts.own})
        or share_tables.SERVERS.first(tx, is_held(share_tables.SERVERS), backend=backends)
        or _is_deleting_former_share(cloud, tx, drain.id)
    )


def _is_deleting_former_share(cloud: Cloud, tx: Transaction, node: str) -> bool:
    backends, replicas = share_backends_on(cloud, node), share_tables.REPLICAS
    deleted = replicas.all(tx, is_held(replicas), status="deleting")
    return any(backend_name(each.pool or "") in backends for each in deleted)


def _advance(cloud: Cloud, mover: Mover[Any], *, may_start: bool) -> None:
    for move in _moves(cloud, mover):
        if move.state == "moving":
            _apply(cloud, move, partial(_follow, mover))
    room = mover.at_once - sum(move.state == "moving" for move in _moves(cloud, mover))
    for move in _moves(cloud, mover):
        if may_start and room > 0 and move.state == "waiting":
            after = _apply(cloud, move, partial(_start, mover))
            room -= bool(after and after.state == "moving")


def _moves(cloud: Cloud, mover: Mover[Any]) -> list[Move]:
    with cloud.db.read() as tx:
        drain = DRAINS.find(tx, cloud.cluster.name)
    return [move for move in drain.moves if move.noun == mover.noun] if drain else []


def _start(mover: Mover[Any], ctx: Context[Cloud], drain: Drain, move: Move) -> Move | None:
    row = next((each for each in mover.on_node(ctx.tx) if each.id == move.id), None)
    if row is None:
        return None
    if row.operation_id:  # Someone else's request comes first.
        return move
    try:
        detail = mover.start(ctx, row)
    except NoValidHost:
        if not (drain.any_zone and getattr(row, "asked_zone", None)):
            raise
        detail = mover.start(ctx, mover.table.update(ctx.tx, row, asked_zone=None))
    return structs.replace(move, state="moving", started_at=ctx.tx.now, detail=detail)


def _follow(mover: Mover[Any], ctx: Context[Cloud], drain: Drain, move: Move) -> Move | None:
    if (row := mover.successor(ctx.tx, move.id)) is None:
        return None
    if row.operation_id:
        return structs.replace(move, percent=mover.percent(ctx, row))
    if all(each.id != row.id for each in mover.on_node(ctx.tx)):
        return structs.replace(move, state="moved", percent=None, destination=mover.place(row))
    if mover.proceed(ctx, row):
        return move
    told = MESSAGES.all(ctx.tx, MESSAGES.c.created_at >= move.started_at, resource_id=move.id)
    return _stays(move, told[-1].text if told else "Another request took its move over.")


def _stays(move: Move, reason: str) -> Move:
    return structs.replace(move, state="stays", percent=None, detail=reason)


def _apply(cloud: Cloud, move: Move, change: Change) -> Move | None:
    """Store a change of a move, in the transaction that starts its operation.

    As for a request, that is rolled back and tried again around each call to a driver.
    """
    results: list[Future[Any]] = []
    while True:
        try:
            return _store(cloud, move, change, results)
        except OutsideCallNeeded as needed:
            results.append(result := Future[Any]())
            try:
                result.set_result(needed.call())
            except SkerryError as error:
                result.set_exception(error)
        except SkerryError as error:
            stays = _stays(move, str(error))
            return _store(cloud, move, lambda *_, stays=stays: stays, [])


def _store(cloud: Cloud, move: Move, change: Change, results: list[Future[Any]]) -> Move | None:
    with cloud.db.write() as tx:
        drain = DRAINS.find(tx, cloud.cluster.name)
        if not (drain and move in drain.moves):  # It has been ended or begun anew meanwhile.
            return None
        caller = Caller(drain.user_id, drain.project_id, _ROLES)
        after = change(Context(cloud, tx, caller, outside_results=iter(results)), drain, move)
        if after != move:
            moves = (after if each == move else each for each in drain.moves)
            DRAINS.update(tx, drain, moves=list(filter(None, moves)))
        return after
