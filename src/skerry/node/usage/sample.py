"""The periodic tasks that measure this node's pools and shares, each once in an interval."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.periodic import Task
from skerry.node.cloud import Cloud
from skerry.node.usage.pools import pools_in_use
from skerry.node.usage.tables import SERIES, add_sample, pool_series
from skerry.share.driver_values import BackendInstance, backend_instance
from skerry.share.drivers.abilities import MeasuringShares
from skerry.share.tables import SHARES
from skerry.storage.pools import backend_name


def sampling_tasks(cloud: Cloud) -> Iterator[Task]:
    yield Task("sample the pools' use", partial(_sample_pools, cloud))
    for (backend, server_id), share_ids in _due_shares(cloud).items():
        name = f"sample the shares' use on {server_id or backend}"
        yield Task(name, partial(_sample_shares, cloud, share_ids), backend)


def _sample_pools(cloud: Cloud) -> None:
    with cloud.db.write() as tx:
        for pool in pools_in_use(cloud, tx):
            series_id = pool_series(pool.service, pool.name)
            fresh = _fresh(cloud, tx).where(SERIES.c.id == series_id)
            if pool.is_own and pool.total and not tx.execute(fresh).first():
                add_sample(tx, series_id, pool.used)


def _due_shares(cloud: Cloud) -> dict[tuple[str, str | None], list[str]]:
    """Group them by back end and share server, since one call measures all of a server's."""
    service, due = cloud.shares, defaultdict(list)
    backends = ((pool, service.backend(pool)) for pool in service.pools.own())
    pools = {
        pool
        for pool, backend in backends
        if isinstance(backend.driver, MeasuringShares) and not backend.outage
    }
    with cloud.db.read() as tx:
        is_due = SHARES.c.id.not_in(_fresh(cloud, tx))
        for share in SHARES.all(tx, is_due, pool=pools, status="available"):
            due[backend_name(share.pool or ""), share.share_server_id].append(share.id)
    return due


def _sample_shares(cloud: Cloud, share_ids: Sequence[str]) -> None:
    with cloud.db.read() as tx:
        shares = SHARES.all(tx, id=set(share_ids), status="available")
        instances = {each.id: backend_instance(cloud.shares, tx, each) for each in shares}
    used: Mapping[str, int] = {}
    try:
        if instances:
            used = _measure(list(instances.values()))
    finally:
        with cloud.db.write() as tx:
            for share_id, instance in instances.items():
                add_sample(tx, share_id, used.get(instance.share.id))


def _measure(instances: Sequence[BackendInstance]) -> Mapping[str, int]:
    first = instances[0]
    shares = [each.share for each in instances if each.server == first.server]  # Some may move.
    return first.backend.measuring().used_bytes(shares, first.server)


def _fresh(cloud: Cloud, tx: Transaction) -> sa.Select[Any]:
    since = tx.now - timedelta(seconds=cloud.settings.usage_interval)
    return sa.select(SERIES.c.id).where(SERIES.c.updated_at > since)
