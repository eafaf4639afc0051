"""Choosing the pools that a server's data goes to. What is in one pool stays together."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skerry.core.database import Transaction
from skerry.core.errors import NoValidHost
from skerry.placement.scheduler import Candidate, evaluate
from skerry.share.backends import ShareBackend
from skerry.share.scheduler.choose_pool import share_demand
from skerry.share.scheduler.hints import migration_constraints
from skerry.share.server_migrations.lookup import instances_on
from skerry.share.service import ShareService
from skerry.share.tables import BACKEND_STATES, SHARES, Share, ShareServer, instances_of
from skerry.storage.pools import backend_name, pool_name


def choose_pools(
    service: ShareService, tx: Transaction, server: ShareServer, backend: ShareBackend
) -> dict[str, str]:
    """Return the name of a pool of the back end for each of the server's, or raise `NoValidHost`.

    A pool that has no other replica of the shares is preferred, and then one of the same name.
    """
    candidates = _candidates(service, tx, backend)
    if BACKEND_STATES.vetoes(tx, candidates):
        raise NoValidHost("That back end is disabled.")
    instances, chosen = instances_on(tx, server), {}
    taken: Counter[object] = Counter()  # By disk, since pools on one disk share its room.
    for name in service.backend(server.backend).settings.pools:
        own = [each for each in instances if each.pool == f"{server.backend}#{name}"]
        with_replicas = _pools_of_other_instances(tx, server, own)
        candidates.sort(key=lambda pool: (pool.name in with_replicas, pool_name(pool.name) != name))
        objections = []
        for pool in candidates:
            disk = backend.stats.value[pool_name(pool.name)].device or pool.name
            size = sum(each.size for each in own if each.pool != pool.name)
            if (objection := _objection(tx, own, pool, taken[disk] + size)) is None:
                chosen[name], taken[disk] = pool_name(pool.name), taken[disk] + size
                break
            objections.append(f"{pool_name(pool.name)} {objection}")
        else:
            raise NoValidHost(f"No pool can take the shares in {name}: {'; '.join(objections)}.")
    return chosen


def new_pool(destination: ShareServer, pool: str | None) -> str:
    return f"{destination.backend}#{destination.pools[pool_name(pool or '')]}"


def leaving_their_pool(
    tx: Transaction, source: ShareServer, destination: ShareServer
) -> list[tuple[str, str, int]]:
    """Return the old pool, the new pool and the size of each instance that changes its pool."""
    moves = [(str(x.pool), new_pool(destination, x.pool), x.size) for x in instances_on(tx, source)]
    return [(old, new, size) for old, new, size in moves if old != new]


def total_by_pool(sizes: Iterable[tuple[str, int]]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for pool, size in sizes:
        totals[pool] += size
    return dict(totals)


def require_hints_hold(
    service: ShareService, tx: Transaction, server: ShareServer, backend: ShareBackend
) -> None:
    shares = {share.id: share for share in SHARES.all(tx, share_server_id=server.id)}
    candidates = _candidates(service, tx, backend)
    for share in shares.values():
        for reason in migration_constraints(tx, share, shares).vetoes(candidates).values():
            raise NoValidHost(f"Moving share {share.id} {reason}.")


def _candidates(service: ShareService, tx: Transaction, backend: ShareBackend) -> list[Candidate]:
    pools = service.pools.candidates(tx)
    return [pool for pool in pools if backend_name(pool.name) == backend.name]


def _pools_of_other_instances(
    tx: Transaction, server: ShareServer, own: Sequence[Share]
) -> set[str | None]:
    shares = SHARES.all(tx, SHARES.c.id.in_([each.id for each in own]))
    return {each.pool for each, _ in instances_of(tx, shares) if each.share_server_id != server.id}


def _objection(tx: Transaction, shares: Sequence[Share], pool: Candidate, size: int) -> str | None:
    for share in {(each.type_id, each.protocol): each for each in shares}.values():
        if objection := evaluate([pool], share_demand(tx, share, size, None))[0].objection:
            return f"is ruled out for share {share.id}: {objection.detail}"
    return None
