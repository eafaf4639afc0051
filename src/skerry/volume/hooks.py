"""What the volume service does when a node starts, runs, is audited and stops."""

from collections.abc import Iterable, Iterator

from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Holding, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks, logging_failure
from skerry.identity.tables import DOMAIN_ID, PROJECTS, Project
from skerry.volume import audit, periodic
from skerry.volume.attachments.lookup import attachments_served_here
from skerry.volume.backups import recover
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    GROUP_TYPES,
    SERVICE_PROJECT_ID,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUME_TYPES,
    VOLUMES,
)


class VolumeHooks(ServiceHooks[VolumeService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        VOLUME_TYPES.create(tx, "__DEFAULT__", {}, is_default=True)
        GROUP_TYPES.create(tx, "default", {}, is_default=True)
        service_project = Project(
            id=SERVICE_PROJECT_ID,
            name="service",
            description="Owns the volumes that cache images or hold them.",
            domain_id=DOMAIN_ID,
            parent_id=DOMAIN_ID,
        )
        PROJECTS.insert(tx, service_project)

    def verify(self, tx: Transaction) -> None:
        self.service.pools.require_configured(tx)

    def start_up(self) -> None:
        for backend in self.service.pools.backends.working:
            with logging_failure(f"start volume back end {backend.name}"):
                backend.driver.start()
        for task in periodic.connection_tasks(self.service):
            with logging_failure(task.name):
                task.run()

    def tasks(self) -> Iterator[Task]:
        return periodic.tasks(self.service)

    def shut_down(self) -> Iterable[str]:
        for backend in self.service.pools.backends.working:
            backend.driver.stop()
        with self.service.db.read() as tx:
            cut = attachments_served_here(self.service, tx)
        return [f"The connection to volume {each.volume_id} is cut until `up`." for each in cut]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        return audit.claims(self.service, tx, running=running)

    def inventory(self) -> Iterator[Item]:
        return audit.inventory(self.service)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        gone = self.service.pools.gone()
        for volume in VOLUMES.all(tx, VOLUMES.c.pool.in_(gone)):
            VOLUME_LIFECYCLE.mark_lost(tx, volume, "volume")
        for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.pool.in_(gone)):
            SNAPSHOT_LIFECYCLE.mark_lost(tx, snapshot, "volume")

    def holdings(self, tx: Transaction) -> Iterator[Holding]:
        return recover.holdings(self.service, tx)

    def begin_recovery(self) -> None:
        with self.service.db.write() as tx:
            recover.begin_recovery(self.service, tx)

    def recover_lost(self, tx: Transaction) -> None:
        recover.recover_lost(self.service, tx)
