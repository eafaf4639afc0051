"""The row of a drain."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from skerry.core.table import Owned, Table


class Move(Struct, frozen=True, kw_only=True):
    """One resource that was on the node, and what has become of it."""

    noun: str
    id: str
    name: str | None
    state: Literal["waiting", "moving", "moved", "stays"] = "waiting"
    started_at: datetime | None = None
    percent: int | None = None
    destination: str | None = None
    detail: str | None = None  # Why it stays, or what its users must know of its move.


class Drain(Owned, frozen=True, kw_only=True):
    """Its id is the node's name. Its project and its user are those who asked for it."""

    user_id: str
    # While it is "ending", the moves under way are completed and no other is begun.
    state: str = "draining"  # Then "finished".
    any_zone: bool = False
    moves: list[Move] = []


DRAINS = Table("node_drains", Drain, "drain of node")
