"""Starting a cloud, looking after it while it runs, and halting it."""

import itertools
import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import timedelta
from functools import partial

from skerry.cluster import courier, membership
from skerry.cluster.listener import PeerListener
from skerry.cluster.pulse import Pulse
from skerry.core import events, messages, periodic
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.periodic import Task
from skerry.explain import decisions
from skerry.identity import tokens
from skerry.node import backup, migrations, seeding
from skerry.node.cloud import Cloud

log = logging.getLogger(__name__)

_TEND_SECONDS = 2
_ROUNDS_BETWEEN_PRUNING = 300
_REMOVAL_TAKES = timedelta(minutes=10)
_HISTORY = timedelta(days=7)  # Of events, of placements, and of the steps of finished operations.


def prepare(cloud: Cloud, origin: str) -> None:
    """Bring the database up to date, and check the settings against what it holds."""
    cloud.db.verify()
    if cloud.cluster.is_joined:
        cloud.cluster.take_name()
        PeerListener(cloud.cluster).server_close()  # A wrong address must not be stored.
        _await_earlier_release(cloud)
    if revision := migrations.outdated_revision(cloud.db):
        kept = backup.set_aside(cloud.state, cloud.settings, revision, "migration")
        log.info("Migrating the database. Its present state is in %s.", kept)
    migrations.upgrade(cloud.db)
    with cloud.engine.locks.hold("migration"):
        cloud.engine.migrate()
    with cloud.db.write() as tx:
        cloud.cluster.enrol(tx, has_state=cloud.state.last_settings() is not None)
        cloud.federation.verify()
        for caretaker in cloud.caretakers:
            caretaker.verify(tx)
    cloud.state.remember(cloud.settings)
    seeding.provide(cloud, origin)
    for line in mend(cloud):
        log.warning("%s", line)


def mend(cloud: Cloud) -> list[str]:
    """Rebuild the drivers' damaged records, and return a line for each."""
    return [line for caretaker in cloud.caretakers for line in caretaker.mend()]


@contextmanager
def running(cloud: Cloud) -> Iterator[None]:
    """Run operations. Leaving the block ends the control plane only."""
    with ExitStack() as stack:
        if cloud.cluster.is_joined:  # First, as a step that waits for this node may hold a lock.
            courier.clear(cloud.cluster.machine)
            stack.enter_context(PeerListener(cloud.cluster).answering())
        for caretaker in cloud.caretakers:
            caretaker.restore()
        cloud.state.set_halted(False)
        if cloud.cluster.is_joined:
            stack.enter_context(_pulse(cloud).beating())
        cloud.engine.launch()
        stack.callback(cloud.engine.stop)
        yield


def looked_after(cloud: Cloud) -> AbstractContextManager[None]:
    """Run the periodic tasks in the background, and more rarely `prune`."""
    rounds = itertools.count()

    def tasks() -> Iterator[Task]:
        yield from _own_tasks(cloud)
        for caretaker in cloud.caretakers:
            yield from caretaker.tasks()
        if next(rounds) % _ROUNDS_BETWEEN_PRUNING == 0:
            yield Task("prune old records", partial(prune, cloud))

    return periodic.running(tasks, _TEND_SECONDS, cloud.settings.work)


def tend(cloud: Cloud) -> None:
    """Run each periodic task once, one after another."""
    for task in _own_tasks(cloud):
        task.run()
    for caretaker in cloud.caretakers:
        caretaker.tend()


def prune(cloud: Cloud) -> None:
    with cloud.db.write() as tx:
        tokens.prune(tx)
        messages.prune(tx)
        events.prune(tx, tx.now - _HISTORY)
        decisions.prune(tx, tx.now - _HISTORY)
    cloud.engine.prune(cloud.db.clock.now() - _HISTORY)


def halt(cloud: Cloud) -> Iterator[str]:
    """Stop all that runs and keep all data. Yield lines for the operator."""
    if cloud.cluster.is_joined:
        with cloud.db.write() as tx:
            membership.fall_silent(tx, cloud.cluster.name)
    yield from mend(cloud)
    for caretaker in reversed(cloud.caretakers):
        yield from caretaker.halt()
    cloud.state.set_halted(True)


def write_off(cloud: Cloud, tx: Transaction, node: str) -> None:
    for caretaker in cloud.caretakers:
        caretaker.write_off(tx, node)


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
    if cloud.cluster.deputy == cloud.cluster.name:
        yield Task("finish removing nodes", partial(_finish_removals, cloud))


def _finish_removals(cloud: Cloud) -> None:
    """An operation that is rolled back may leave its resource looking sound."""
    for node in cloud.cluster.roster.nodes.values():
        if node.removed and cloud.db.clock.now() - node.updated_at < _REMOVAL_TAKES:
            with cloud.db.write() as tx:
                write_off(cloud, tx, node.id)


def _pulse(cloud: Cloud) -> Pulse:
    federation, stop = cloud.federation, partial(os.kill, os.getpid(), signal.SIGTERM)
    return Pulse(
        cloud.cluster, federation.offers, federation.leases_wanted(), cloud.engine.wake, stop
    )
