"""Storing a backup in the repository, with the records that `skerry recover` needs to use it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from msgspec import structs

from skerry.backup import activities
from skerry.backup.activities import Watcher
from skerry.backup.discard import discard, discard_copies
from skerry.backup.lookup import finished_copies
from skerry.backup.repositories.protocol import Content, Directory, Progress
from skerry.backup.service import BackupService
from skerry.backup.tables import COPIES, NO_PROJECT, Activity, Copy, Kind
from skerry.core.database import Transaction
from skerry.core.errors import SkerryError
from skerry.core.operations import Job
from skerry.core.table import new_id


def store(
    service: BackupService, job: Job[Any, Any], kind: Kind, source_id: str, content: Content
) -> None:
    """Store the backup that is the job's resource. Call it in a step; it is safe to repeat.

    It stops within a second if the job loses its resource. After a failure nothing of the backup
    stays in the repository.
    """
    project_id = job.current().project_id
    with _storing(service, job.id, project_id, lambda _: job.current()) as progress:
        copy = _copy(service, job.id, project_id, kind, source_id)
        _save_records_after(
            service, _store(service, copy, nullcontext(content), progress), progress
        )


def store_cloud(service: BackupService, backup_id: str, images: Path, watcher: Watcher) -> None:
    """Store the cloud's images, and then its records."""
    with _storing(service, backup_id, NO_PROJECT, watcher) as progress:
        images.mkdir(exist_ok=True)
        copy = _copy(service, backup_id, NO_PROJECT, "images")
        _store(service, copy, nullcontext(Directory(images)), progress)
        with service.locks.hold("records"):  # The newest in the repository must know the most.
            _save_records(service, backup_id, progress)


@contextmanager
def _storing(
    service: BackupService, backup_id: str, project_id: str, watcher: Watcher
) -> Iterator[Progress]:
    activity = Activity(
        project_id=project_id, action="backup", node=service.node, backup_id=backup_id
    )
    with activities.sharing(service, activity, watcher) as progress:
        try:
            _make_repository(service)
            yield progress
        except (SkerryError, OSError):
            with service.db.write() as tx:
                discard(tx, backup_id)
            raise


def _store(
    service: BackupService, copy: Copy, source: AbstractContextManager[Content], progress: Progress
) -> Copy:
    """The row is made before the source is opened, so a copy has all that is older than its row."""
    same = {"backup_id": copy.backup_id, "kind": copy.kind}
    with service.db.write() as tx:
        if copy.backup_id:
            if finished := finished_copies(tx, **same):
                return finished[0]
            discard_copies(tx, COPIES.all(tx, **same))  # An attempt that was cut short.
        copy = structs.replace(copy, source_id=copy.source_id or _cloud_id(tx))
        earlier = _here(service, tx, kind=copy.kind, source_id=copy.source_id)
        COPIES.insert(tx, copy)
    tags = {"copy": copy.tag, copy.kind: copy.source_id}
    tags |= {"backup": copy.backup_id} if copy.backup_id else {}
    parent = earlier[-1].snapshot if earlier and copy.kind != "records" else None
    try:
        with source as content:
            stored, added = service.repository.store(content, tags, parent, progress)
    except BaseException:
        with service.db.write() as tx:
            discard_copies(tx, COPIES.all(tx, id=copy.id))
        raise
    with service.db.write() as tx:
        return COPIES.update(tx, COPIES.get(tx, copy.id), **stored._asdict(), added=added)


def _make_repository(service: BackupService) -> None:
    """Make the repository if it is not there, unless it has held backups: then it is away."""
    with service.db.read() as tx:
        whole = COPIES.c.snapshot.is_not(None), COPIES.c.backup_id.is_not(None)
        if COPIES.first(tx, *whole, is_discarded=False, repository=service.repository.address):
            return
    service.repository.create()


def _save_records_after(service: BackupService, copy: Copy, progress: Progress) -> None:
    """Save records that know of this copy. Backups that end together share one save."""
    with service.locks.hold("records"):
        with service.db.read() as tx:
            earlier = _here(service, tx, kind="records", backup_id=None)
        if any(each.created_at > copy.updated_at for each in earlier):
            return
        _save_records(service, None, progress)
        with service.db.write() as tx:
            discard_copies(tx, COPIES.all(tx, id={each.id for each in earlier}))


def _save_records(service: BackupService, backup_id: str | None, progress: Progress) -> None:
    copy = _copy(service, backup_id, NO_PROJECT, "records")
    _store(service, copy, _records(service), Progress(lambda _: progress.tick()))


@contextmanager
def _records(service: BackupService) -> Iterator[Directory]:
    with service.scratch_directory("records") as directory:
        service.write_records(directory)
        yield Directory(directory)


def _copy(
    service: BackupService, backup_id: str | None, project_id: str, kind: Kind, source_id: str = ""
) -> Copy:
    """Without a source, the copy is of the cloud."""
    return Copy(
        project_id=project_id,
        backup_id=backup_id,
        kind=kind,
        source_id=source_id,
        node=service.node,
        repository=service.repository.address,
    )


def _here(service: BackupService, tx: Transaction, **equal: object) -> list[Copy]:
    return finished_copies(tx, node=service.node, repository=service.repository.address, **equal)


def _cloud_id(tx: Transaction) -> str:
    """Return the id that tells this cloud's records from another's in the same repository."""
    known = COPIES.first(tx, kind={"records", "images"})
    return known.source_id if known else new_id()
