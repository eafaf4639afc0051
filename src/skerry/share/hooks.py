"""What the node calls in the share service at start-up, while it runs, and at shut-down."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from skerry.core.backend import require_configured
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Holding, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.share import audit, periodic
from skerry.share.backups import recover
from skerry.share.drivers.backing_up import BackingUp
from skerry.share.drivers.protocol import SERVER
from skerry.share.extra_specs import FEATURES, HANDLES_SERVERS
from skerry.share.group_types.records import add_share_types
from skerry.share.migrations.cancel import cancel_migration_operation
from skerry.share.repair import rebuild_driver_records
from skerry.share.server_migrations.cancel import give_up_on_lost_nodes
from skerry.share.servers.lookup import local_servers
from skerry.share.servers.start import restore_server, stop_server
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUP_TYPES,
    REPLICA_LIFECYCLE,
    REPLICAS,
    SERVER_LIFECYCLE,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARE_TYPES,
    SHARES,
    ShareServer,
)

log = logging.getLogger(__name__)

_THREADS = 8  # So many servers are started or stopped at a time.


class ShareHooks(ServiceHooks[ShareService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        features = dict.fromkeys(FEATURES, "True")
        default = SHARE_TYPES.create(
            tx, "default", features | {HANDLES_SERVERS: "False"}, is_default=True
        )
        SHARE_TYPES.create(tx, "isolated", features | {HANDLES_SERVERS: "True"})
        add_share_types(tx, GROUP_TYPES.create(tx, "default", {}, is_default=True), [default])

    def verify(self, tx: Transaction) -> None:
        pools = self.service.pools
        pools.require_configured(tx)
        in_use = (server.backend for server in SERVERS.all(tx))
        require_configured("share back end", in_use, pools.backends.known)

    def repair(self) -> Iterator[str]:
        return rebuild_driver_records(self.service)

    def start_up(self) -> None:
        settings = self.service.settings
        for name, backend in settings.backends.items():
            if settings.storage_availability_zone and not backend.storage_availability_zone:
                log.warning(
                    "share.storage_availability_zone is deprecated, and back end %s relies on it. "
                    "Set share.backends.%s.storage_availability_zone.",
                    name,
                    name,
                )
        self._for_each_server(lambda server: restore_server(self.service, server.id))

    def tasks(self) -> Iterator[Task]:
        return periodic.tasks(self.service)

    def shut_down(self) -> Iterable[str]:
        self._for_each_server(lambda server: stop_server(self.service, server))
        return [
            f"The unmanaged share server {item.owner_id} is left as it is, with its bridge, "
            "mounts and loop devices."
            for item in self.inventory()
            if item.foreign and item.kind.startswith(SERVER)
        ]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        return audit.claims(self.service, tx, running=running)

    def inventory(self) -> Iterator[Item]:
        return self.service.pools.inventory()

    def disown(self, owner_id: str) -> None:
        audit.disown(self.service, owner_id)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        """Mark what was on a removed node as failed, and cancel the migrations that involve it.

        A share that has a replica elsewhere stays available, so that the replica can be promoted.
        """
        pools = self.service.pools
        for target in REPLICAS.all(tx, status="migrating_to"):
            share = SHARES.get(tx, target.share_id)
            is_waiting = share.status == "migrating" and not share.operation_id
            if is_waiting and {share.pool, target.pool} & {*pools.gone()}:
                self.service.engine.start(tx, cancel_migration_operation, share)
        give_up_on_lost_nodes(self.service, tx)
        for replica in REPLICAS.all(tx, REPLICAS.c.pool.in_(pools.gone()), status="available"):
            REPLICA_LIFECYCLE.mark_lost(tx, replica, "share", state="error")
        for share in SHARES.all(tx, SHARES.c.pool.in_(pools.gone())):
            if not REPLICAS.first(tx, share_id=share.id, status="available"):
                SHARE_LIFECYCLE.mark_lost(tx, share, "share")
        for server in SERVERS.all(tx, SERVERS.c.backend.in_(pools.backends.gone)):
            SERVER_LIFECYCLE.mark_lost(tx, server, "share")

    def holdings(self, tx: Transaction) -> Iterator[Holding]:
        return recover.holdings(self.service, tx)

    def own_records(self) -> Iterator[Path]:
        for backend in self.service.pools.backends.own:
            if isinstance(backend.driver, BackingUp):
                yield from backend.driver.own_records()

    def begin_recovery(self) -> None:
        with self.service.db.write() as tx:
            recover.begin_recovery(self.service, tx)

    def recover_lost(self, tx: Transaction) -> None:
        recover.recover_lost(self.service, tx)

    def _for_each_server(self, action: Callable[[ShareServer], None]) -> None:
        with ThreadPoolExecutor(_THREADS) as threads:
            list(threads.map(action, local_servers(self.service)))
