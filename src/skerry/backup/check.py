"""Reading the whole repository back, for `skerry check --backups`."""

from collections.abc import Iterator
from typing import Literal

from skerry.backup import activities
from skerry.backup.activities import Watcher
from skerry.backup.lookup import finished_copies
from skerry.backup.service import BackupService
from skerry.backup.tables import COPIES, NO_PROJECT, Activity
from skerry.core.errors import SkerryError

Problem = tuple[Literal["missing", "damaged"], str, str]


def check_repository(service: BackupService, watcher: Watcher) -> Iterator[Problem]:
    """Yield each problem, with its subject and a detail."""
    repository = service.repository
    activity = Activity(project_id=NO_PROJECT, action="check", node=service.node)
    with activities.sharing(service, activity, watcher) as progress:
        with service.db.read() as tx:
            if not COPIES.first(tx):
                return  # The repository is made with the first backup.
            copies = finished_copies(tx)
        try:
            tags = {each.tags.get("copy") for each in repository.snapshots()}
            for copy in copies:
                is_here = copy.node == service.node or copy.repository == repository.address
                if is_here and copy.tag not in tags:
                    detail = f"{copy.kind} {copy.source_id} in the repository"
                    yield "missing", copy.backup_id or copy.id, detail
            repository.check(progress)
        except SkerryError as error:
            yield "damaged", repository.address, str(error)
