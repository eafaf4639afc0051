"""Bringing a cloud back from the repository, into a state directory that has none.

`skerry recover` puts the records and the images in place. `begin` then makes the rows agree with a
machine that has no other data, and starts the operations that restore it. If that command is
interrupted, `skerry up` finishes them.
"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from skerry.backup.recover import match_repository
from skerry.backup.repositories.protocol import Listed, Progress, Repository, Stored
from skerry.core import files
from skerry.core.clock import Clock
from skerry.core.database import Database
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.inventory import Holding
from skerry.node import migrations, saved_records
from skerry.node.cloud import Cloud
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory

_OF_A_CLOUD = ("skerry.db", "settings.json", "images", "shares", "volumes", "guests")


class Source(NamedTuple):
    """What the repository has of one cloud."""

    records: Listed
    images: Listed | None
    backups: dict[str, Listed]  # By the id of each backup.

    def newest_backup(self, holding: Holding) -> Listed | None:
        return next((self.backups[key] for key in holding.backup_ids if key in self.backups), None)


class _Recovery(Struct):
    records: str  # The id of their snapshot.
    has_begun: bool = False


def find(repository: Repository, wanted: str | None) -> Source:
    """Choose the newest records, or those whose snapshot's id begins with `wanted`."""
    listed = repository.snapshots()
    saved = [e for e in listed if "records" in e.tags and e.snapshot.startswith(wanted or "")]
    if not saved:
        which = f"records in a snapshot {wanted}" if wanted else "records of a cloud"
        raise NotFound(f"The repository {repository.address} holds no {which}.")
    if len(newest := {each.tags["records"]: each for each in saved}) > 1:
        choices = (f"{e.snapshot[:8]} of {e.time:%Y-%m-%d %H:%M} UTC" for e in newest.values())
        raise Invalid(
            f"The repository holds {len(newest)} clouds. Choose one with --records. "
            f"Their newest records are {' and '.join(choices)}."
        )
    records = saved[-1]
    images = [each for each in listed if each.tags.get("images") == records.tags["records"]]
    # Later images may lack some that these records have.
    until_then = [each for each in images if each.time <= records.time]
    backups = {each.tags["backup"]: each for each in listed if "backup" in each.tags}
    return Source(records, next(reversed(until_then or images), None), backups)


def fetch(repository: Repository, listed: Listed, directory: Path, progress: Progress) -> None:
    """Make a directory, whose name is that of the snapshot's kind, from the snapshot."""
    stored = Stored(listed.snapshot, "directory", directory.name, size=0)
    repository.restore(stored, directory.parent, progress)


def is_resumable(state: StateDirectory) -> bool:
    return state.recovery.exists() and state.last_settings() is not None


def require_same_records(state: StateDirectory, wanted: str | None) -> None:
    if not (used := _read(state).records).startswith(wanted or ""):
        raise Conflict(
            f"{state.path} was recovered from the records {used[:8]}. "
            "To take others, use an empty directory."
        )


def require_empty(state: StateDirectory, settings: Settings) -> None:
    if not state.recovery.exists():  # Or an earlier try has left a part.
        for name in (each for each in _OF_A_CLOUD if (state.path / each).exists()):
            raise Conflict(f"{state.path} is not empty: it has {name}. Use another directory.")
    if settings.database:
        with closing(Database(settings.database, Clock())) as db:
            if migrations.revision_of(db):
                raise Conflict("The cloud's database is in use. Set 'database' to an empty one.")


def mark_installing(state: StateDirectory, source: Source) -> None:
    files.write(state.recovery, msgspec.json.encode(_Recovery(source.records.snapshot)))


def begin(cloud: Cloud) -> None:
    """Start restoring, if this directory was just recovered. It is safe to repeat."""
    if not cloud.state.recovery.exists():
        return
    recovery = _read(cloud.state)
    if not recovery.has_begun:
        match_repository(cloud.backups)
        for hooks in cloud.service_hooks:
            hooks.begin_recovery()
        recover_lost(cloud)
        begun = structs.replace(recovery, has_begun=True)
        files.write(cloud.state.recovery, msgspec.json.encode(begun))


def recover_lost(cloud: Cloud) -> None:
    with cloud.db.write() as tx:
        for hooks in cloud.service_hooks:
            hooks.recover_lost(tx)


def losses(cloud: Cloud) -> Sequence[tuple[Holding, Holding | None]]:
    """Return each thing that the records had and that is not back, with what is left of it."""
    with cloud.db.read() as tx:
        now = {each.id: each for hooks in cloud.service_hooks for each in hooks.holdings(tx)}
    saved = saved_records.read_contents(cloud.state.restored).holdings
    return [(each, now.get(each.id)) for each in saved if each.id not in now or now[each.id].loss]


def _read(state: StateDirectory) -> _Recovery:
    return msgspec.json.decode(state.recovery.read_bytes(), type=_Recovery)
