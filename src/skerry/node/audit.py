"""The audit of `skerry check`: whether rows, files, processes, quota and capacity agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from skerry.core import counters
from skerry.core.counters import Account
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.service_hooks import ServiceHooks
from skerry.core.table import TABLES
from skerry.node.cloud import Cloud

_RETRIES = 3


class Finding(Struct, frozen=True, order=True):
    problem: Literal[
        "leaked",
        "missing",
        "drifted",
        "unreachable",
        "miscounted",
        "abandoned",
        "damaged",
        "unmanaged",
    ]
    subject: str
    detail: str


class Report(Struct, frozen=True):
    findings: list[Finding]
    unmanaged: list[Finding]  # What an administrator keeps beside Skerry's own. It is no fault.


def run(cloud: Cloud) -> Report:
    """Audit the cloud. It may be changing meanwhile, so report only what two passes both find."""
    found = set(_look(cloud))
    if found:
        found &= set(_look(cloud))
    unmanaged = {finding for finding in found if finding.problem == "unmanaged"}
    return Report(sorted(found - unmanaged), sorted(unmanaged))


def recount(tx: Transaction) -> Counter[Account]:
    """Add up what the rows charge, which is what the counters should hold."""
    charged: Counter[Account] = Counter()
    for table in TABLES:
        for record in table.all(tx):
            charged.update(table.charges(record))
    return charged


def _look(cloud: Cloud) -> Iterator[Finding]:
    yield from _compare_with_back_ends(cloud)
    with cloud.db.write() as tx:  # No operation may end between the look at rows and at workflows.
        for operation, record in cloud.engine.abandoned(tx):
            yield Finding("abandoned", record.id, f"{record.status}, but {operation.name} ended")
    with cloud.db.read() as tx:
        charged, counted = recount(tx), counters.read(tx)
    for account in counters.difference(counted, charged):
        detail = f"{account.resource} stands at {counted.get(account, 0)}, not {charged[account]}"
        yield Finding("miscounted", account.scope, detail)


def _compare_with_back_ends(cloud: Cloud) -> Iterator[Finding]:
    before = _claims(cloud)
    items = [item for hooks in cloud.service_hooks for item in _inventory(hooks)]
    claims = _claims(cloud)
    for owner_id in before.keys() | claims.keys():
        if before.get(owner_id, ()) != claims.get(owner_id, ()):
            claims[owner_id] = None
    present = defaultdict(set)
    for item in items:
        present[item.owner_id].add(item.kind)
        kinds = claims.get(item.owner_id, set())
        # Drift counts even while the rows are in doubt, as they are with a rule in error.
        if item.problem == "drifted" or (kinds is not None and item.kind not in kinds):
            problem = item.problem or ("unmanaged" if item.foreign else "leaked")
            yield Finding(problem, item.owner_id, item.kind)
    for owner_id, kinds in claims.items():
        for kind in (kinds or set()) - present[owner_id]:
            yield Finding("missing", owner_id, kind)


def _inventory(hooks: ServiceHooks[Any]) -> list[Item]:
    """List a service's items. One may vanish while it is read, so a failure is retried."""
    for _ in range(_RETRIES):
        with suppress(DriverError, OSError):
            return list(hooks.inventory())
    return list(hooks.inventory())


def _claims(cloud: Cloud) -> dict[str, Set[str] | None]:
    merged: dict[str, Set[str] | None] = {}
    with cloud.db.read() as tx:
        for hooks in cloud.service_hooks:
            for owner_id, kinds in hooks.claims(tx, running=not cloud.state.is_halted):
                known = merged.get(owner_id, set())
                merged[owner_id] = None if kinds is None or known is None else {*known, *kinds}
    return merged
