"""Scheduler hints, which put a volume on the same back end as other volumes, or on another."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.placement.scheduler import Candidate
from skerry.storage.pools import backend_name
from skerry.volume.tables import VOLUMES, Volume

VolumeIds = str | Annotated[list[str], Meta(max_length=100)]


class Hints(Struct):
    same_host: VolumeIds = []
    different_host: VolumeIds = []


def resolve_hint(ctx: Context[object], hint: VolumeIds) -> list[str]:
    """Return the ids of the volumes that a hint names, each of which must be the caller's."""
    return [ctx.owned(VOLUMES, each).id for each in ([hint] if isinstance(hint, str) else hint)]


def hint_vetoes(tx: Transaction, volume: Volume, candidates: Sequence[Candidate]) -> dict[str, str]:
    """Return the pools that a volume's hints rule out, each with the reason."""
    vetoes = {}
    for other_id in (*volume.same_host, *volume.different_host):
        if (other := VOLUMES.find(tx, other_id)) and other.pool:
            for each in candidates:
                together = backend_name(each.name) == backend_name(other.pool)
                if other_id in (volume.different_host if together else volume.same_host):
                    verb = "holds" if together else "does not hold"
                    vetoes[each.name] = f"{verb} volume {other_id}"
    return vetoes
