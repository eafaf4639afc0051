"""The model: what each resource may hold, given the requests that the cloud has accepted.

A resource's data is one value of 16 bytes. Requests overlap, so within a round the model keeps
every value that some order of them allows. When the round has ended it reads the one that is there.
"""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tests.support.scenarios import id_in

SIZE = 16
BLANK = bytes(SIZE)
ANYTHING = b"anything"  # Among the allowed values: a reset has left the data undefined.
_ORIGIN, _PAST = -1, -2  # Indexes before a round's first value.


class Since(NamedTuple):
    """Whatever a resource has held from one of this round's values on."""

    thing: "Thing"
    index: int


Source = Since | frozenset


@dataclass(eq=False)
class Thing:
    kind: str
    path: str
    origin: Source | None = None  # What it is being made from, until it has been seen whole.
    parent: "Thing | None" = None  # Of a snapshot.
    owners: list["Thing"] = field(default_factory=list)  # Servers that a volume is deleted with.
    root: "Thing | None" = None  # The volume that a server boots from.
    is_passing: bool = False  # The cloud may delete it unasked: a shelved image or a backup.
    past: set[bytes] = field(default_factory=set)
    writing: threading.Lock = field(default_factory=threading.Lock)
    # About this round.
    values: list[bytes] = field(default_factory=list)  # That at its start, and then each write.
    replacements: list[Source] = field(default_factory=list)  # By reverts, reimages and rebuilds.
    left_at: list[Path] = field(default_factory=list)  # Where an unmanage leaves the data.
    is_doomed: bool = False
    dooms_children: bool = False
    was_reset: bool = False

    @property
    def id(self):
        return id_in(self.path)

    @property
    def may_be_gone(self):
        follows = any(each and each.dooms_children for each in (self.parent, *self.owners))
        return self.is_doomed or follows or self.is_passing or not self.values

    def now(self):
        """Call it before the request that copies this resource."""
        return self.root.now() if self.root else Since(self, len(self.values) - 1)

    def ever(self):
        return Since(self, _PAST)

    def allowed(self):
        """Return what it may hold once the round has ended."""
        return self._held(len(self.values) - 1, set())

    def remember(self):
        """Call it for every resource before any starts the next round."""
        self.past |= self._held(_ORIGIN, set())

    def start_round(self, value):
        """`value` is None if it has no data, and then anything may appear."""
        self.values, self.origin = ([], frozenset([ANYTHING])) if value is None else ([value], None)
        self.replacements, self.left_at = [], []
        self.is_doomed = self.dooms_children = self.was_reset = False

    def _held(self, index, seen):
        if (self, index) in seen:
            return set()
        seen.add((self, index))
        found, sources = set(self.values[max(index, 0) :]), list(self.replacements)
        if index <= _ORIGIN and self.origin is not None:
            sources.append(frozenset([ANYTHING]) if self.was_reset else self.origin)
        if index == _PAST:
            found |= self.past
        for source in sources:
            found |= source.thing._held(source.index, seen) if isinstance(source, Since) else source
        return found
