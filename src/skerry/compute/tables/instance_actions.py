"""The rows of a server's history: its actions and its shutdowns."""

from datetime import datetime

from skerry.core.table import Owned, Record, Table


class Action(Owned, frozen=True, kw_only=True):
    """A request that changed a server."""

    server_id: str
    user_id: str
    name: str
    request_id: str
    host: str | None = None  # Where the server was, or else where the action put it.
    hard: bool = False  # The guest is not to be asked to shut down.
    image_id: str | None = None  # The image that a snapshot, a backup or a shelve makes.
    rotation: int | None = None  # How many backups are kept.
    finished_at: datetime | None = None
    failure: str | None = None


class Shutdown(Record, frozen=True, kw_only=True):
    """One power-off of a guest. Its id is its action's, unless `skerry down` caused it."""

    server_id: str
    action: str
    request_id: str | None
    hard: bool
    started_at: datetime
    deadline: datetime
    signals: int = 0
    finished_at: datetime | None = None
    outcome: str = "waiting"  # Then "clean", "forced" or "cancelled".
    reason: str | None = None  # Why it was not clean.


ACTIONS = Table("server_actions", Action, "action", indexes=["server_id"])
SHUTDOWNS = Table("server_shutdowns", Shutdown, "shutdown", indexes=["server_id"])
