"""`skerry check --repair`: fixing what the audit finds, where that is safe.

It deletes no data, because data that has no row may be newer than a database that was restored.
"""

from skerry.core import counters
from skerry.node import audit, lifecycle
from skerry.node.audit import Finding
from skerry.node.cloud import Cloud


def run(cloud: Cloud) -> list[Finding]:
    """Repair what can be repaired, and return the findings that are gone afterwards."""
    rebuilt = [Finding("damaged", "ledger", line) for line in lifecycle.repair(cloud)]
    found = audit.run(cloud).findings
    with cloud.db.write() as tx:
        counters.add(tx, counters.difference(counters.read(tx), audit.recount(tx)))
    cloud.engine.reconcile()
    for owner_id in {finding.subject for finding in found if finding.problem == "leaked"}:
        for hooks in cloud.service_hooks:
            hooks.disown(owner_id)
    left = audit.run(cloud).findings
    return [*rebuilt, *(finding for finding in found if finding not in left)]
