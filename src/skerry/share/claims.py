"""What the back ends must hold of shares, replicas and snapshots, for the audit."""

from collections import defaultdict
from collections.abc import Container, Iterator

from skerry.core.database import Transaction
from skerry.core.inventory import Claim, located
from skerry.share.drivers.protocol import DATA
from skerry.share.located import rule_of
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    Replica,
    Share,
    snapshot_instance_id,
)
from skerry.storage.pools import backend_name


def of_data(tx: Transaction, pools: Container[str]) -> Iterator[Claim]:
    rules, snapshots = defaultdict(list), defaultdict(list)
    for rule in RULES.all(tx):
        rules[rule.snapshot_id or rule.share_id].append(rule)
    for snapshot in SNAPSHOTS.all(tx):
        snapshots[snapshot.share_id].append(snapshot)
    shares = {share.id: share for share in SHARES.all(tx)}
    instances: list[tuple[Share, Replica | None]] = [(share, None) for share in shares.values()]
    instances += [(each.as_share(shares[each.share_id]), each) for each in REPLICAS.all(tx)]
    for share, replica in instances:
        if replica and share.pool:
            yield replica.link, None  # The active instance's node has its checkpoints too.
        if share.pool is None or share.pool not in pools:
            continue
        in_doubt = (replica or share).in_doubt
        yield share.instance_id, None if in_doubt else _held(share.pool, rules[share.id])
        for snapshot in snapshots[share.id]:
            kinds = _held(share.pool, rules[snapshot.id])
            kinds = kinds if share.instance_id in snapshot.copies else set()
            is_settled = snapshot.status in ("available", "restoring") and not snapshot.in_doubt
            is_sure = is_settled and not (replica and in_doubt)
            yield snapshot.instance_id(share.instance_id), kinds if is_sure else None
        if replica and replica.rescue_id:
            yield snapshot_instance_id(replica.rescue_id, replica.id), None


def _held(pool: str, rules: list[AccessRule]) -> set[str] | None:
    if any(rule.in_doubt for rule in rules):
        return None
    kinds = (DATA, *(rule_of(rule).item for rule in rules))
    return {located(kind, backend_name(pool)) for kind in kinds}
