"""The items that drivers hold outside the database, which the audit compares with the rows."""

from collections.abc import Sequence, Set
from typing import Literal, NamedTuple


class Item(NamedTuple):
    owner_id: str  # The resource that it serves.
    kind: str  # What and where, in words: "disk in alpha#pool1".
    foreign: bool = False  # It may be an administrator's, so it is no leak if no row claims it.
    # Set if the item only reports that something is wrong with its owner. `kind` then says what.
    problem: Literal["drifted", "unreachable"] | None = None


class Holding(NamedTuple):
    """A resource that has data, for `skerry recover` to report on."""

    noun: str
    id: str
    name: str | None
    backup_ids: Sequence[str] = ()  # The one with the newest data comes first.
    loss: str | None = None  # Why its data is not there, if a recovery has not brought it back.
    is_elsewhere: bool = False  # It is on another node, which a recovery of this one leaves out.


Claim = tuple[str, Set[str] | None]
"""A resource's id and the kinds of item that it must have, or None while any would be right."""


def on_backend(kind: str, backend: str) -> str:
    """Return the kind of an item with the name of its back end added."""
    return f"{kind} on {backend}"
