"""Keeping in memory what was read from tables that seldom change, such as tokens and types.

Each write to such a table stores a new generation, in its own transaction. A reading transaction
looks the generation up in its snapshot, and uses only what was read under that same generation. So
a change holds at once in every process, and a write that is rolled back changes nothing here.
"""

import uuid
from collections.abc import Hashable, Sequence
from typing import Any

import sqlalchemy as sa

from skerry.core.prepared import Prepared
from skerry.core.schema import TEXT, metadata

_MOST_CHARACTERS = 2_000_000

_generation = sa.Table(
    "generation",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("value", TEXT, nullable=False),  # Random, so a restored database repeats none.
)
_READ = Prepared(sa.select(_generation.c.value))
_STORE = Prepared(
    sa.text(
        "INSERT INTO generation (id, value) VALUES ('rows', :value) "
        "ON CONFLICT (id) DO UPDATE SET value = excluded.value"
    )
)


class Generation:
    """The results of queries, as they are for as long as the generation lasts."""

    def __init__(self, value: str | None) -> None:
        self.value = value
        self.results: dict[Hashable, Sequence[Any]] = {}
        self._characters = 0

    def keep(self, query: Hashable, records: Sequence[Any], characters: int) -> None:
        size = characters + len(repr(query))  # A client chooses what is looked for, at any length.
        if self._characters + size > _MOST_CHARACTERS:
            self.results, self._characters = {}, 0
        if size <= _MOST_CHARACTERS:
            self.results[query] = records
            self._characters += size


class RowCache:
    def __init__(self) -> None:
        self._last_seen = Generation(None)

    def generation_in(self, connection: sa.Connection) -> Generation:
        found = _READ.run(connection, {})
        value, generation = found[0][0] if found else None, self._last_seen
        if generation.value != value:
            generation = self._last_seen = Generation(value)
        return generation


def start_generation(connection: sa.Connection) -> None:
    _STORE.run(connection, {"value": str(uuid.uuid4())})
