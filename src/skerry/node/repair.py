"""Mending what the audit finds, where that is safe.

It deletes no data. What has no row may be newer than a database that was restored.
"""

from skerry.core import counters
from skerry.node import audit, lifetime
from skerry.node.audit import Finding
from skerry.node.cloud import Cloud


def run(cloud: Cloud) -> list[Finding]:
    """Return the findings that are gone afterwards."""
    rebuilt = [Finding("damaged", "ledger", line) for line in lifetime.mend(cloud)]
    found = audit.run(cloud).findings
    with cloud.db.write() as tx:
        counters.add(tx, counters.difference(counters.read(tx), audit.recount(tx)))
    cloud.engine.reconcile()
    for owner_id in {finding.subject for finding in found if finding.problem == "leaked"}:
        for caretaker in cloud.caretakers:
            caretaker.disown(owner_id)
    left = audit.run(cloud).findings
    return [*rebuilt, *(finding for finding in found if finding not in left)]
