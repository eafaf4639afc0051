import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from skerry.core.backend import require_configured
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import DriverError
from skerry.core.inventory import Claim, Item, located
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks, logging_failure
from skerry.network import bindings
from skerry.network.drivers.protocol import CABLE
from skerry.share import claims, group_types, hosting, known, operations, replicas, specs
from skerry.share.drivers.abilities import Adopting
from skerry.share.drivers.protocol import RUNNING_SERVER, SERVER
from skerry.share.drivers.rebuild import Rebuilding
from skerry.share.located import server_of
from skerry.share.service import ShareService
from skerry.share.statuses import REPLICA_LIFECYCLE, SERVER_LIFECYCLE, SHARE_LIFECYCLE
from skerry.share.tables import (
    GROUP_TYPES,
    REPLICAS,
    SERVERS,
    SHARE_TYPES,
    SHARES,
    ShareServer,
)

log = logging.getLogger(__name__)

_SIDE_BY_SIDE = 8


class ShareHooks(ServiceHooks[ShareService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        features = dict.fromkeys(specs.FEATURES, "True")
        plain, isolated = (features | {specs.HANDLES_SERVERS: on} for on in ("False", "True"))
        default = SHARE_TYPES.create(tx, "default", plain, is_default=True)
        SHARE_TYPES.create(tx, "isolated", isolated)
        group_types.add(tx, GROUP_TYPES.create(tx, "default", {}, is_default=True), [default])

    def verify(self, tx: Transaction) -> None:
        pools = self.service.pools
        pools.require_configured(tx)
        in_use = (server.backend for server in SERVERS.all(tx))
        require_configured("share back end", in_use, pools.backends.known)

    def repair(self) -> Iterator[str]:
        for backend in self.service.pools.backends.working:
            if isinstance(driver := backend.driver, Rebuilding):
                with logging_failure(f"mend share back end {backend.name}"):
                    if line := driver.rebuild(partial(known.servers, self.service, backend.name)):
                        yield line

    def start_up(self) -> None:
        settings = self.service.settings
        for name, backend in settings.backends.items():
            if settings.storage_availability_zone and not backend.storage_availability_zone:
                log.warning(
                    "share.storage_availability_zone is deprecated, and back end %s relies on it. "
                    "Set share.backends.%s.storage_availability_zone.",
                    *(name, name),
                )
        with ThreadPoolExecutor(_SIDE_BY_SIDE) as threads:
            list(threads.map(self._bring_up, self._servers()))

    def tasks(self) -> Iterator[Task]:
        for server in self._servers():
            place = (server.backend, server.project_id)
            yield Task(f"look after share server {server.id}", partial(self._tend, server), *place)
        for server in self._servers(self.service.pools.backends.gone):
            yield Task(f"delete share server {server.id}", partial(self._delete_if_idle, server))
        yield from replicas.tasks(self.service)

    def shut_down(self) -> Iterable[str]:
        with ThreadPoolExecutor(_SIDE_BY_SIDE) as threads:
            list(threads.map(lambda each: hosting.take_down(self.service, each), self._servers()))
        return [
            f"The unmanaged share server {item.owner_id} is left as it is, with its bridge, "
            "mounts and loop devices."
            for item in self.inventory()
            if item.foreign and item.kind.startswith(SERVER)
        ]

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for server in SERVERS.all(tx):
            yield from bindings.claims(tx, server.id, plugged=False)
            if self.service.pools.is_own(server.backend):
                yield from self._server_claims(server, running=running)
        yield from claims.of_data(tx, set(self.service.pools.own()))

    def inventory(self) -> Iterator[Item]:
        return self.service.pools.inventory()

    def disown(self, owner_id: str) -> None:
        with self.service.db.read() as tx:
            claimed = dict(claims.of_data(tx, set(self.service.pools.own())))
            if SERVERS.find(tx, owner_id) or owner_id in claimed:
                return  # Only a part of it is surplus.
        for backend in self.service.pools.backends.working:
            if isinstance(backend.driver, Adopting):
                backend.driver.disown(owner_id)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        """A share that has a replica elsewhere stays available, so that this can be promoted."""
        pools = self.service.pools
        for target in REPLICAS.all(tx, status="migrating_to"):
            share = SHARES.get(tx, target.share_id)
            is_waiting = share.status == "migrating" and not share.operation_id
            if is_waiting and {share.pool, target.pool} & {*pools.gone()}:
                self.service.engine.start(tx, operations.cancel_migration, share)
        for replica in REPLICAS.all(tx, REPLICAS.c.pool.in_(pools.gone()), status="available"):
            REPLICA_LIFECYCLE.mark_lost(tx, replica, "share", state="error")
        for share in SHARES.all(tx, SHARES.c.pool.in_(pools.gone())):
            if not REPLICAS.first(tx, share_id=share.id, status="available"):
                SHARE_LIFECYCLE.mark_lost(tx, share, "share")
        for server in SERVERS.all(tx, SERVERS.c.backend.in_(pools.backends.gone)):
            SERVER_LIFECYCLE.mark_lost(tx, server, "share")

    def _servers(self, backends: list[str] | None = None) -> list[ShareServer]:
        """Return those of these back ends, by default of the ones that work here."""
        if backends is None:
            backends = [each.name for each in self.service.pools.backends.working]
        with self.service.db.read() as tx:
            return SERVERS.all(tx, SERVERS.c.backend.in_(backends)) if backends else []

    def _tend(self, server: ShareServer) -> None:
        driver = self.service.backend(server.backend).driver
        if _should_run(server) and not driver.is_serving(server_of(server)):
            self._bring_up(server)
        self._delete_if_idle(server)

    def _bring_up(self, seen: ShareServer) -> None:
        service = self.service
        with logging_failure(f"start share server {seen.id}"), service.engine.locks.hold(seen.id):
            with service.db.read() as tx:
                server = SERVERS.find(tx, seen.id)
            if server and _should_run(server):
                hosting.bring_up(service, server)

    def _delete_if_idle(self, seen: ShareServer) -> None:
        """The server of a project's plain shares goes at once, to give its address back."""
        service, is_hidden = self.service, seen.share_network_id is None
        patience = timedelta(seconds=0 if is_hidden else service.settings.idle_server_seconds)
        if seen.status != "active" and not (is_hidden and seen.status == "error"):
            return
        is_in_use = partial(service.dependents.first, record=seen, change=Change.DELETE)
        with service.db.read() as tx:
            if tx.now - seen.updated_at < patience or is_in_use(tx):
                return
        if (seen.is_auto_deletable or is_hidden) and self._is_empty(seen):
            with service.db.write() as tx:
                if SERVERS.find(tx, seen.id) == seen and not is_in_use(tx):
                    service.engine.start(tx, operations.delete_server, seen)

    def _is_empty(self, server: ShareServer) -> bool:
        try:
            self.service.backend(server.backend).driver.require_deletable(server_of(server))
        except DriverError:
            return False
        return True

    def _server_claims(self, server: ShareServer, *, running: bool) -> Iterator[Claim]:
        kinds = {SERVER, RUNNING_SERVER} if running else {SERVER}
        yield server.id, None if server.in_doubt else {located(k, server.backend) for k in kinds}
        if namespace := self.service.backend(server.backend).driver.namespace(server_of(server)):
            yield namespace, None if server.in_doubt else {CABLE} if running else set()
            if server.in_doubt and server.network_id:
                yield server.network_id, None  # Its bridge, which is made before the cable.


def _should_run(server: ShareServer) -> bool:
    """One whose deletion or release was refused still has its data, and its clients."""
    return server.is_built and server.status != "deleting"
