"""The rows of migrations, one for each move of a server."""

from skerry.core.fields import Json
from skerry.core.table import Owned, Table

# The kinds of migration, as Nova names them.
RESIZE, COLD, LIVE, EVACUATION = "resize", "migration", "live-migration", "evacuation"

IN_PROGRESS = {"queued", "preparing", "running", "post-migrating"}  # The statuses of a live one.


class Migration(Owned, frozen=True, kw_only=True):
    """Its project and its user are those who asked for it. Its statuses depend on its kind.

    resize, migration   "migrating", then "error" or "finished", then "confirmed" or "reverted"
    live-migration      those of `IN_PROGRESS`, then "completed", "cancelled" or "error"
    evacuation          "pre-migrating", then "error" or "done", then "completed"
    """

    user_id: str
    kind: str
    server_id: str
    guest_id: str  # The guest that the server moves to. It is empty if no host was found.
    status: str = "migrating"
    source: str
    destination: str  # Likewise.
    was_running: bool
    wanted_end: str | None = None  # "abort" or "complete", once that has been asked for.
    progress: Json = {}  # The figures of a live migration, by Nova's names.


MIGRATIONS = Table("server_migrations", Migration, "migration", indexes=["server_id"])
