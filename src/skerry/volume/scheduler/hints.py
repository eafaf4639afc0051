"""Scheduler hints, which put a volume on the same back end as other volumes, or on another."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.placement.hints import Affinity, affinity_vetoes, hint_ids
from skerry.placement.scheduler import Candidate
from skerry.volume.tables import VOLUMES, Volume

VolumeIds = str | Annotated[list[str], Meta(max_length=100)]


class Hints(Struct):
    same_host: VolumeIds = []
    different_host: VolumeIds = []


def resolve_hint(ctx: Context[object], hint: VolumeIds) -> list[str]:
    """Return the ids of the volumes that a hint names, each of which must be the caller's."""
    return [ctx.owned(VOLUMES, each).id for each in hint_ids(hint)]


def hint_vetoes(tx: Transaction, volume: Volume, candidates: Sequence[Candidate]) -> dict[str, str]:
    """Return the pools that a volume's hints rule out, each with the reason."""
    hints = (volume.same_host, True, "does not hold"), (volume.different_host, False, "holds")
    rules = [
        Affinity([other.pool], together, f"{verb} volume {other.id}")
        for ids, together, verb in hints
        for other_id in ids
        if (other := VOLUMES.find(tx, other_id)) and other.pool
    ]
    return affinity_vetoes([each.name for each in candidates], rules)
