"""The periodic tasks: restarting share servers, deleting idle ones, and syncing replicas."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from skerry.core.dependents import Change
from skerry.core.errors import DriverError
from skerry.core.periodic import Task
from skerry.share.driver_values import driver_server
from skerry.share.instance_sync.freeze import make_writable
from skerry.share.replicas.sync import start_sync
from skerry.share.servers.delete import delete_server_operation
from skerry.share.servers.start import restore_server, should_run
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, SERVERS, SHARES, ShareServer
from skerry.storage.pools import backend_name


def tasks(service: ShareService) -> Iterator[Task]:
    for server in local_servers(service):
        work = partial(_check_server, service, server)
        yield Task(f"look after share server {server.id}", work, server.backend, server.project_id)
    for server in _servers_of(service, service.pools.backends.gone):
        yield Task(f"delete share server {server.id}", partial(_delete_if_idle, service, server))
    yield Task("sync the shares' replicas", partial(_start_due_syncs, service))
    with service.db.read() as tx:
        own = SHARES.c.pool.in_(service.pools.own())
        frozen = SHARES.all(tx, own, is_frozen=True, status="available")
    for share in frozen:
        work, backend = partial(_thaw, service, share.id), backend_name(share.pool or "")
        yield Task(f"make share {share.id} writable", work, backend, share.project_id)


def local_servers(service: ShareService) -> list[ShareServer]:
    """Return the servers of the back ends that work on this node."""
    return _servers_of(service, [each.name for each in service.pools.backends.working])


def _servers_of(service: ShareService, backends: list[str]) -> list[ShareServer]:
    with service.db.read() as tx:
        return SERVERS.all(tx, SERVERS.c.backend.in_(backends)) if backends else []


def _check_server(service: ShareService, server: ShareServer) -> None:
    driver = service.backend(server.backend).driver
    if should_run(server) and not driver.is_serving(driver_server(server)):
        restore_server(service, server.id)
    _delete_if_idle(service, server)


def _delete_if_idle(service: ShareService, server: ShareServer) -> None:
    """Delete a server that has held nothing for `idle_server_seconds`.

    A hidden server is deleted as soon as it is empty, to give its public address back.
    """
    is_hidden = server.share_network_id is None
    idle_limit = timedelta(seconds=0 if is_hidden else service.settings.idle_server_seconds)
    if server.status != "active" and not (is_hidden and server.status == "error"):
        return
    is_in_use = partial(service.dependents.first, record=server, change=Change.DELETE)
    with service.db.read() as tx:
        if tx.now - server.updated_at < idle_limit or is_in_use(tx):
            return
    if (server.is_auto_deletable or is_hidden) and _holds_no_data(service, server):
        with service.db.write() as tx:
            if SERVERS.find(tx, server.id) == server and not is_in_use(tx):
                service.engine.start(tx, delete_server_operation, server)


def _holds_no_data(service: ShareService, server: ShareServer) -> bool:
    try:
        service.backend(server.backend).driver.require_deletable(driver_server(server))
    except DriverError:
        return False
    return True


def _start_due_syncs(service: ShareService) -> None:
    """Start the syncs that are due, and mark replicas whose data is too old as `out_of_sync`."""
    lag = timedelta(seconds=service.settings.replica_max_lag_seconds)
    with service.db.read() as tx:
        idle = (REPLICAS.c.status == "available") & REPLICAS.c.operation_id.is_(None)
        due = idle & (REPLICAS.c.due_at <= tx.now) & REPLICAS.c.migration.is_(None)
        due &= REPLICAS.c.pool.in_(service.pools.own())
        behind = (REPLICAS.c.state == "in_sync") & (REPLICAS.c.synced_at < tx.now - lag)
        has_work = REPLICAS.first(tx, due | behind)
    if has_work:
        with service.db.write() as tx:
            for replica in REPLICAS.all(tx, behind):
                REPLICAS.update(tx, replica, state="out_of_sync")
            for replica in REPLICAS.all(tx, due):
                start_sync(service, tx, replica)


def _thaw(service: ShareService, share_id: str) -> None:
    """Make a share writable again, if a failed promotion or migration has left it read-only."""
    with service.engine.locks.hold(share_id):
        with service.db.read() as tx:
            share = SHARES.first(tx, id=share_id, status="available")
        if share:
            make_writable(service, share)
