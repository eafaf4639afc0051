"""The rows of migrations, one for each resize or cold migration."""

from skerry.core.table import Record, Table


class Migration(Record, frozen=True, kw_only=True):
    server_id: str
    guest_id: str  # The guest that the server moves to.
    status: str = "migrating"  # Then "error" or "finished", and then "confirmed" or "reverted".
    source: str
    destination: str
    was_running: bool


MIGRATIONS = Table("server_migrations", Migration, "migration", indexes=["server_id"])
