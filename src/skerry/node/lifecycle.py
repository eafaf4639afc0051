"""Starting a node, running its periodic tasks, and shutting it down."""

import itertools
import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import timedelta
from functools import partial

from skerry.cluster import file_transfer, membership
from skerry.cluster.heartbeat import Heartbeat
from skerry.cluster.rpc_listener import RpcListener
from skerry.core import events, messages, periodic
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.periodic import Task
from skerry.explain import decisions
from skerry.identity.tokens.lookup import prune_tokens
from skerry.node import backup, bootstrap, migrations
from skerry.node.cloud import Cloud

log = logging.getLogger(__name__)

_PERIODIC_SECONDS = 2
_ROUNDS_BETWEEN_PRUNING = 300
_REMOVAL_TAKES = timedelta(minutes=10)
_HISTORY = timedelta(days=7)  # Of events, of placements, and of the steps of finished operations.


def prepare(cloud: Cloud, origin: str) -> None:
    """Bring the database up to date, and check the settings against what it holds."""
    cloud.db.verify()
    if cloud.cluster.is_joined:
        cloud.cluster.take_name()
        RpcListener(cloud.cluster).server_close()  # A wrong address must not be stored.
        _await_earlier_release(cloud)
    if revision := migrations.outdated_revision(cloud.db):
        kept = backup.write_automatic(cloud.state, cloud.settings, revision, "migration")
        log.info("Migrating the database. Its present state is in %s.", kept)
    migrations.upgrade(cloud.db)
    with cloud.engine.locks.hold("migration"):
        cloud.engine.migrate()
    with cloud.db.write() as tx:
        cloud.cluster.register(
            tx, cloud.engine.operations, has_state=cloud.state.last_settings() is not None
        )
        cloud.remote_backends.verify()
        for hooks in cloud.service_hooks:
            hooks.verify(tx)
    cloud.state.remember(cloud.settings)
    bootstrap.provide(cloud, origin)
    for line in repair(cloud):
        log.warning("%s", line)


def repair(cloud: Cloud) -> list[str]:
    """Rebuild the drivers' damaged records, and return a line for each."""
    return [line for hooks in cloud.service_hooks for line in hooks.repair()]


@contextmanager
def running(cloud: Cloud) -> Iterator[None]:
    """Start the services and run operations. Leaving the block ends only the control plane."""
    with ExitStack() as stack:
        if cloud.cluster.is_joined:  # First, as a step that waits for this node may hold a lock.
            file_transfer.clear(cloud.cluster.machine)
            stack.enter_context(RpcListener(cloud.cluster).serving())
        for hooks in cloud.service_hooks:
            hooks.start_up()
        cloud.state.set_halted(False)
        if cloud.cluster.is_joined:
            stack.enter_context(_heartbeat(cloud).running())
        cloud.engine.launch()
        stack.callback(cloud.engine.stop)
        yield


def periodic_tasks(cloud: Cloud) -> AbstractContextManager[None]:
    """Run the periodic tasks in the background, and more rarely `prune`."""
    rounds = itertools.count()

    def tasks() -> Iterator[Task]:
        yield from _own_tasks(cloud)
        for hooks in cloud.service_hooks:
            yield from hooks.tasks()
        if next(rounds) % _ROUNDS_BETWEEN_PRUNING == 0:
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
        messages.prune(tx)
        events.prune(tx, tx.now - _HISTORY)
        decisions.prune(tx, tx.now - _HISTORY)
    cloud.engine.prune(cloud.db.clock.now() - _HISTORY)


def shut_down(cloud: Cloud) -> Iterator[str]:
    """Stop all that runs and keep all data. Yield lines for the operator."""
    if cloud.cluster.is_joined:
        with cloud.db.write() as tx:
            membership.mark_down(tx, cloud.cluster.name)
    yield from repair(cloud)
    for hooks in reversed(cloud.service_hooks):
        yield from hooks.shut_down()
    cloud.state.set_halted(True)


def mark_lost(cloud: Cloud, tx: Transaction, node: str) -> None:
    for hooks in cloud.service_hooks:
        hooks.mark_lost(tx, node)


def _await_earlier_release(cloud: Cloud) -> None:
    """Do not migrate the database while another node still uses it in its present format."""
    cluster = cloud.cluster
    timeout = cluster.settings.node_timeout  # A node that has stopped counts as up for this long.
    deadline = time.monotonic() + timeout + 1
    while migrations.outdated_revision(cloud.db):
        with cloud.db.read() as tx:
            others = ", ".join(sorted(membership.names_up(tx, timeout) - {cluster.name}))
        if not others:
            return
        if time.monotonic() > deadline:
            raise Conflict(
                "This release must migrate the database, which an earlier one is still using. "
                f"Stop `skerry up` on these nodes first: {others}."
            )
        cluster.locks.keep_alive()
        time.sleep(cluster.settings.beat_seconds)


def _own_tasks(cloud: Cloud) -> Iterator[Task]:
    yield Task("roll back abandoned operations", cloud.engine.reconcile)
    if cloud.cluster.coordinator == cloud.cluster.name:
        yield Task("finish removing nodes", partial(_finish_removals, cloud))


def _finish_removals(cloud: Cloud) -> None:
    """Mark a removed node's resources again, since a rollback can restore a healthy status."""
    for node in cloud.cluster.roster.nodes.values():
        if node.removed and cloud.db.clock.now() - node.updated_at < _REMOVAL_TAKES:
            with cloud.db.write() as tx:
                mark_lost(cloud, tx, node.id)


def _heartbeat(cloud: Cloud) -> Heartbeat:
    remote_backends, stop = cloud.remote_backends, partial(os.kill, os.getpid(), signal.SIGTERM)
    return Heartbeat(
        cloud.cluster,
        remote_backends.offers,
        remote_backends.leases_wanted(),
        cloud.engine.wake,
        stop,
    )
