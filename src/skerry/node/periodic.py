"""Running every service's periodic tasks, and pruning old tokens, messages and events."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial

from skerry.compute.servers.deleted import prune_deleted_servers
from skerry.core import events, messages, periodic
from skerry.core.periodic import Task
from skerry.explain import decisions
from skerry.identity.tokens.lookup import prune_tokens
from skerry.node.cloud import Cloud
from skerry.node.drain.advance import drain_tasks
from skerry.node.remove_node import finish_removals
from skerry.node.usage.sample import sampling_tasks
from skerry.node.usage.tables import prune_series

_PERIODIC_SECONDS = 2
_ROUNDS_BETWEEN_PRUNING = 300
_SECONDS_BETWEEN_SAMPLING = 60  # How soon a new pool or share gets its first sample.
_HISTORY = events.LIFETIME  # Also of placements, and of the steps of finished operations.


def periodic_tasks(cloud: Cloud) -> AbstractContextManager[None]:
    """Run the periodic tasks in the background, and more rarely sampling and `prune`."""
    rounds = itertools.count()
    seconds = min(cloud.settings.usage_interval, _SECONDS_BETWEEN_SAMPLING)
    sampling_rounds = seconds // _PERIODIC_SECONDS

    def tasks() -> Iterator[Task]:
        yield from _own_tasks(cloud)
        for hooks in cloud.service_hooks:
            yield from hooks.tasks()
        if (number := next(rounds)) % sampling_rounds == sampling_rounds - 1:
            yield from sampling_tasks(cloud)
        if number % _ROUNDS_BETWEEN_PRUNING == 0:
            yield Task("prune old records", partial(prune, cloud))

    return periodic.running(tasks, _PERIODIC_SECONDS, cloud.settings.work)


def run_tasks(cloud: Cloud) -> None:
    """Run each periodic task once, one after another."""
    for task in _own_tasks(cloud):
        task.run()
    for hooks in cloud.service_hooks:
        hooks.run_tasks()


def prune(cloud: Cloud) -> None:
    with cloud.db.write() as tx:
        prune_tokens(tx)
        prune_deleted_servers(cloud.compute, tx)
        messages.prune(tx)
        prune_series(tx)
        events.prune(tx, tx.now - _HISTORY)
        decisions.prune(tx, tx.now - _HISTORY)
    cloud.engine.prune(cloud.db.clock.now() - _HISTORY)


def _own_tasks(cloud: Cloud) -> Iterator[Task]:
    yield Task("roll back abandoned operations", cloud.engine.reconcile)
    yield from drain_tasks(cloud)
    if cloud.cluster.coordinator == cloud.cluster.name:
        yield Task("finish removing nodes", partial(finish_removals, cloud))
