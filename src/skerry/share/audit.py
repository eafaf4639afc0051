"""What the rows say that this node's back ends must hold, for `skerry check` to compare.

A claim is an id and the kinds of item that must exist under it. In place of the kinds, None means
that any are acceptable, because the resource is changing or has failed.
"""

from collections import defaultdict
from collections.abc import Container, Iterator

from skerry.core.database import Transaction
from skerry.core.inventory import Claim, on_backend
from skerry.network.drivers.protocol import CABLE
from skerry.network.ports import bindings
from skerry.share.driver_values import driver_rule, driver_server
from skerry.share.drivers.abilities import Adopting
from skerry.share.drivers.protocol import DATA, RUNNING_SERVER, SERVER
from skerry.share.servers.plug import network_ids_of
from skerry.share.service import ShareService
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    ShareInstance,
    ShareServer,
    rules_enforced_by,
    snapshot_instance_id,
)
from skerry.storage.pools import backend_name

_WHOLE = ("available", "restoring", "server_migrating")  # Statuses of a snapshot that has its data.


def claims(service: ShareService, tx: Transaction, *, running: bool) -> Iterator[Claim]:
    for server in SERVERS.all(tx):
        yield from bindings.claims(tx, server.id, plugged=False)
        if service.pools.is_own(server.backend):
            yield from _server_claims(service, tx, server, running=running)
    yield from _data_claims(tx, set(service.pools.own()))


def disown(service: ShareService, owner_id: str) -> None:
    """Unmanage whatever a back end holds under this id, if no row has the id."""
    with service.db.read() as tx:
        claimed = dict(_data_claims(tx, set(service.pools.own())))
        if SERVERS.find(tx, owner_id) or owner_id in claimed:
            return  # The resource exists, and only a part of what it holds is surplus.
    for backend in service.pools.backends.working:
        if isinstance(backend.driver, Adopting):
            backend.driver.disown(owner_id)


def _server_claims(
    service: ShareService, tx: Transaction, server: ShareServer, *, running: bool
) -> Iterator[Claim]:
    kinds = {SERVER, RUNNING_SERVER} if running else {SERVER}
    yield server.id, None if server.in_doubt else {on_backend(k, server.backend) for k in kinds}
    if namespace := service.backend(server.backend).driver.namespace(driver_server(server)):
        yield namespace, None if server.in_doubt else {CABLE} if running else set()
        for network_id in network_ids_of(tx, server) if server.in_doubt else ():
            yield network_id, None  # The network's bridge is made before the server's link.


def _data_claims(tx: Transaction, pools: Container[str]) -> Iterator[Claim]:
    """Claim the data and the rules of each share, replica and snapshot in these pools."""
    rules, snapshots = defaultdict(list), defaultdict(list)
    for rule in RULES.all(tx):
        rules[rule.share_id].append(rule)
    for snapshot in SNAPSHOTS.all(tx):
        snapshots[snapshot.share_id].append(snapshot)
    switching = {server.id for server in SERVERS.all(tx) if server.is_switching}
    shares = {share.id: share for share in SHARES.all(tx)}
    instances = [ShareInstance(share, None) for share in shares.values()]
    instances += [
        ShareInstance(each.as_share(shares[each.share_id]), each) for each in REPLICAS.all(tx)
    ]
    for share, replica in instances:
        if replica and share.pool:
            yield replica.link, None  # The active instance's node has its checkpoints too.
        if share.pool is None or share.pool not in pools:
            continue
        is_switching = share.share_server_id in switching
        is_changing = is_switching or share.status == "backup_creating"
        in_doubt = (replica or share).in_doubt or is_changing
        own = rules_enforced_by(share, None, rules[share.id])
        yield share.instance_id, None if in_doubt else _expected_items(share.pool, own)
        for snapshot in snapshots[share.id]:
            kinds = _expected_items(share.pool, rules_enforced_by(share, snapshot, rules[share.id]))
            kinds = kinds if share.instance_id in snapshot.copies else set()
            is_settled = snapshot.status in _WHOLE and not snapshot.in_doubt
            is_certain = is_settled and not (is_switching or (replica and in_doubt))
            yield snapshot.instance_id(share.instance_id), kinds if is_certain else None
        if replica and replica.rescue_id:
            yield snapshot_instance_id(replica.rescue_id, replica.id), None


def _expected_items(pool: str, rules: list[AccessRule]) -> set[str] | None:
    """Return the items of a share or a snapshot that has these rules: its data, and each rule."""
    if any(rule.in_doubt for rule in rules):
        return None
    kinds = (DATA, *(driver_rule(rule).item for rule in rules))
    return {on_backend(kind, backend_name(pool)) for kind in kinds}
