"""Reading a backup from the repository, in a step. It stops if the job loses its resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skerry.backup import activities
from skerry.backup.lookup import get_copy
from skerry.backup.repositories.protocol import Progress, Stored
from skerry.backup.service import BackupService
from skerry.backup.tables import Activity
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.operations import Job


def fetch_file(service: BackupService, job: Job[Any, Any], backup_id: str, target: Path) -> None:
    """Make or replace a file. A kill may leave a directory at `files.partial_of(target)`."""
    files.remove_tree(scratch := files.partial_of(target))
    with reading(service, job, backup_id) as (stored, progress):
        if stored.form != "file":
            raise DriverError(f"Backup {backup_id} is not of a volume.")
        scratch.mkdir(mode=0o700)
        try:
            service.repository.restore(stored, scratch, progress)
            files.publish(scratch / stored.name, target)
        finally:
            files.remove_tree(scratch)


@contextmanager
def reading(
    service: BackupService, job: Job[Any, Any], backup_id: str
) -> Iterator[tuple[Stored, Progress]]:
    """Yield what to pass to the repository's `restore` or `read`."""
    with job.read() as (tx, record):
        copy = get_copy(tx, backup_id)
    activity = Activity(
        project_id=record.project_id, action="restore", node=service.node, backup_id=backup_id
    )
    with activities.sharing(service, activity, lambda _: job.current()) as progress:
        try:
            yield copy.stored, progress
        except DriverError as error:
            if (copy.node, copy.repository) == (service.node, service.repository.address):
                raise
            where = f"The backup was stored in {copy.repository} by node {copy.node}."
            raise type(error)(f"{error} {where}") from None
