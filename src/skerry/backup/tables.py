"""What the repository holds for each backup, and who is using it now."""

from typing import Literal, cast

from msgspec import field

from skerry.backup.repositories.protocol import Form, Stored
from skerry.core.table import Owned, Table, new_id

Kind = Literal["volume", "share", "images", "records"]
NO_PROJECT = "cloud"  # It owns the records and images, so that only administrators see them.


class Copy(Owned, frozen=True, kw_only=True):
    """One attempt to store something."""

    tag: str = field(default_factory=new_id)  # It finds the snapshot, even after a kill.
    backup_id: str | None  # None for the records that are saved with every backup.
    kind: str
    source_id: str  # The volume or the share. For records and images it stands for the cloud.
    node: str
    repository: str
    snapshot: str | None = None  # Set once all is stored. Older versions of restic give a prefix.
    form: str = ""
    name: str = ""
    size: int = 0  # In bytes, like the next.
    added: int = 0
    is_discarded: bool = False  # The next prune removes it.

    @property
    def stored(self) -> Stored:
        assert self.snapshot, "only a finished copy is read"
        return Stored(self.snapshot, cast("Form", self.form), self.name, self.size)


class Activity(Owned, frozen=True, kw_only=True):
    """A call to the repository that is running. Its process renews the row every second."""

    action: str  # "backup", "restore", "check" or "prune".
    node: str
    backup_id: str | None = None
    percent: int = 0


COPIES = Table(
    "backup_copies",
    Copy,
    "backup",
    indexes=["backup_id", "source_id", "kind", "snapshot", "is_discarded"],
)
ACTIVITIES = Table("backup_activities", Activity, "activity")
