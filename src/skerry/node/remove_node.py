"""Marking what a removed node held as lost, at once and again while its operations roll back."""

from datetime import timedelta

from skerry.core.database import Transaction
from skerry.node.cloud import Cloud

_REMOVAL_TAKES = timedelta(minutes=10)


def mark_lost(cloud: Cloud, tx: Transaction, node: str) -> None:
    for hooks in cloud.service_hooks:
        hooks.mark_lost(tx, node)


def finish_removals(cloud: Cloud) -> None:
    """Mark a removed node's resources again, since a rollback can restore a healthy status."""
    for node in cloud.cluster.roster.nodes.values():
        if node.removed and cloud.db.clock.now() - node.updated_at < _REMOVAL_TAKES:
            with cloud.db.write() as tx:
                mark_lost(cloud, tx, node.id)
