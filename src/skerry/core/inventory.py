"""What drivers hold outside the database, in the terms that the audit compares."""

from collections.abc import Set
from typing import NamedTuple


class Item(NamedTuple):
    owner_id: str  # The resource that it serves.
    kind: str  # What and where, in words: "disk in alpha#pool1".
    foreign: bool = False  # An administrator may have it there, so unclaimed it is no leak.


Claim = tuple[str, Set[str] | None]
"""A resource's id and the kinds of item that it must have, or None while any would be right."""


def located(kind: str, backend: str) -> str:
    """Add to the kind of an item which back end it is on."""
    return f"{kind} on {backend}"
