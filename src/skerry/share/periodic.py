"""The periodic tasks: restarting share servers, deleting idle ones, and syncing replicas."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.share.instance_sync.freeze import thaw_if_left_frozen
from skerry.share.replicas.sync import start_due_syncs
from skerry.share.servers.delete import delete_if_idle
from skerry.share.servers.lookup import local_servers, servers_of
from skerry.share.servers.start import restart_if_dead
from skerry.share.service import ShareService
from skerry.share.tables import SHARES, ShareServer
from skerry.storage.pools import backend_name


def tasks(service: ShareService) -> Iterator[Task]:
    for server in local_servers(service):
        work = partial(_check_server, service, server)
        yield Task(f"look after share server {server.id}", work, server.backend, server.project_id)
    for server in servers_of(service, service.pools.backends.gone):
        yield Task(f"delete share server {server.id}", partial(delete_if_idle, service, server))
    yield Task("sync the shares' replicas", partial(start_due_syncs, service))
    with service.db.read() as tx:
        own = SHARES.c.pool.in_(service.pools.own())
        frozen = SHARES.all(tx, own, is_frozen=True, status="available")
    for share in frozen:
        work = partial(thaw_if_left_frozen, service, share.id)
        backend = backend_name(share.pool or "")
        yield Task(f"make share {share.id} writable", work, backend, share.project_id)


def _check_server(service: ShareService, server: ShareServer) -> None:
    restart_if_dead(service, server)
    delete_if_idle(service, server)
