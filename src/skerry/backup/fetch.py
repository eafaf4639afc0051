"""Reading a backup from the repository, in a step. It stops if the job loses its resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skerry.backup import activities
from skerry.backup.lookup import get_copy
from skerry.backup.repositories.protocol import TREE, Progress, Stored
from skerry.backup.service import BackupService
from skerry.backup.tables import Activity
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.operations import Job
from skerry.host import streams
from skerry.host.streams import Sender


def fetch_file(
    service: BackupService, job: Job[Any, Any], backup_id: str, target: Path, used_bytes: int
) -> None:
    """Make or replace a file. A kill may leave a directory at `files.partial_of(target)`."""
    files.remove_tree(scratch := files.partial_of(target))
    with _reading(service, job, backup_id) as (stored, progress):
        scratch.mkdir(mode=0o700)
        try:
            service.repository.restore(stored, scratch, progress, used_bytes)
            files.publish(scratch / stored.name, target)
        finally:
            files.remove_tree(scratch)


class Tree:
    """The files of a share's backup, in either form that a driver may need."""

    def __init__(self, service: BackupService, stored: Stored, progress: Progress) -> None:
        self._service, self._stored, self._progress = service, stored, progress

    def extract(self, directory: Path) -> None:
        """Fill an empty directory whose name is `TREE`."""
        if self._stored.form == "directory":
            self._service.repository.restore(self._stored, directory.parent, self._progress)
        else:
            streams.unpack(self.archive(), directory)

    def archive(self) -> Iterator[bytes]:
        if self._stored.form == "archive":
            yield from self._service.repository.read(self._stored, self._progress)
            return
        # The archives that restic writes have neither hard links nor special files.
        with self._service.scratch_directory(TREE) as directory:
            self.extract(directory)
            for chunk in Sender().archive(directory, "."):
                self._progress.tick()
                yield chunk


@contextmanager
def open_tree(service: BackupService, job: Job[Any, Any], backup_id: str) -> Iterator[Tree]:
    with _reading(service, job, backup_id) as (stored, progress):
        yield Tree(service, stored, progress)


@contextmanager
def _reading(
    service: BackupService, job: Job[Any, Any], backup_id: str
) -> Iterator[tuple[Stored, Progress]]:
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
