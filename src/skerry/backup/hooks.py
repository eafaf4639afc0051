"""What the node calls about the repository at start-up and while it runs."""

from collections.abc import Iterator

from skerry.backup.prune import Pruner
from skerry.backup.service import BackupService
from skerry.backup.tables import ACTIVITIES, COPIES
from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks


class BackupHooks(ServiceHooks[BackupService]):
    def __init__(self, service: BackupService) -> None:
        super().__init__(service)
        self.pruner = Pruner(service)

    def start_up(self) -> None:
        files.remove_tree(self.service.scratch)
        with self.service.db.write() as tx:
            ACTIVITIES.delete_all(tx, node=self.service.node)

    def tasks(self) -> Iterator[Task]:
        yield Task("prune the backup repository", self.pruner.run_if_due)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        """Take over the pruning of what a removed node has stored."""
        for copy in COPIES.all(tx, node=node):
            COPIES.update(tx, copy, node=self.service.node)
