"""Beginning and ending a drain, which closes and opens the node's hosts and back ends."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.context import Context
from skerry.core.errors import Invalid, NotFound, Unavailable
from skerry.node.cloud import Cloud
from skerry.node.drain.movers import is_held_by, share_backends_on
from skerry.node.drain.tables import DRAINS, Drain
from skerry.share import tables as share_tables
from skerry.storage.backend_states import BackendStates
from skerry.volume import tables as volume_tables

# By this, the end of a drain tells the services that it disabled from those that an operator did.
_REASON = "Its node is drained."


class NewDrain(Struct, forbid_unknown_fields=True):
    any_zone: bool = False


def begin_drain(ctx: Context[Cloud], name: str, new: NewDrain) -> Drain:
    """Begin a drain, or have one try again what it could not move."""
    cloud, tx, caller = ctx.service, ctx.tx, ctx.caller
    if name not in (members := [node.id for node in cloud.cluster.members]):
        raise NotFound(f"There is no node '{name}'. The nodes are: {', '.join(members)}.")
    if len(members) == 1:
        raise Invalid("This node runs alone, so there is no other to move anything to.")
    if cloud.cluster.is_down(name):
        raise Unavailable(f"The node {name} is down. Its servers can be evacuated instead.")
    for host in _hosts_on(cloud, name):
        if not DISABLED_HOSTS.find(tx, host):
            DISABLED_HOSTS.insert(tx, DisabledHost(id=host, reason=_REASON))
    for states, backend in _backends_on(cloud, name):
        if not states.get(tx, backend).disabled:
            states.update(tx, backend, disabled=True, disabled_reason=_REASON)
    earlier = DRAINS.find(tx, name)
    DRAINS.delete_all(tx, id=name)
    drain = Drain(
        id=name,
        project_id=caller.project_id,
        user_id=caller.user_id,
        any_zone=new.any_zone,
        moves=[move for move in earlier.moves if move.state == "moving"] if earlier else [],
    )
    return DRAINS.insert(tx, drain)


def end_drain(ctx: Context[Cloud], name: str) -> None:
    """Let the node take resources again. Nothing moves back."""
    cloud, tx, drain = ctx.service, ctx.tx, DRAINS.get(ctx.tx, name)
    DISABLED_HOSTS.delete_all(tx, id=set(_hosts_on(cloud, name)), reason=_REASON)
    for states, backend in _backends_on(cloud, name):
        if states.get(tx, backend).disabled_reason == _REASON:
            states.update(tx, backend, disabled=False, disabled_reason=None)
    if under_way := [move for move in drain.moves if move.state == "moving"]:
        DRAINS.update(tx, drain, state="ending", moves=under_way)
    else:
        DRAINS.delete(tx, drain)


def _hosts_on(cloud: Cloud, node: str) -> list[str]:
    return [host.name for host in cloud.compute.hosts.values() if host.node == node]


def _backends_on(cloud: Cloud, node: str) -> Iterator[tuple[BackendStates[Any], str]]:
    for backend in cloud.volumes.pools.backends.values():
        if is_held_by(backend, node):
            yield volume_tables.BACKEND_STATES, backend.name
    for name in share_backends_on(cloud, node):
        yield share_tables.BACKEND_STATES, name
