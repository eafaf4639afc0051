"""The periodic tasks: looking after share servers, syncing replicas, and ending what expires."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.share.instance_sync.freeze import thaw_if_left_frozen
from skerry.share.replicas.sync import start_due_syncs
from skerry.share.servers.delete import delete_if_idle
from skerry.share.servers.lookup import local_servers, servers_of
from skerry.share.servers.start import restart_if_dead
from skerry.share.service import ShareService
from skerry.share.shares.recycle_bin import delete_expired_shares
from skerry.share.tables import SHARES, ShareServer
from skerry.share.transfers.delete import cancel_expired_transfers
from skerry.storage.pools import backend_name


def tasks(service: ShareService) -> Iterator[Task]:
    for server in local_servers(service):
        work = partial(_check_server, service, server)
        yield Task(f"look after share server {server.id}", work, server.backend, server.project_id)
    for server in servers_of(service, service.pools.backends.gone):
        yield Task(f"delete share server {server.id}", partial(delete_if_idle, service, server))
    yield Task("sync the shares' replicas", partial(start_due_syncs, service))
    yield Task("empty the shares' recycle bin", partial(delete_expired_shares, service))
    yield Task("cancel the shares' expired transfers", partial(cancel_expired_transfers, service))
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
