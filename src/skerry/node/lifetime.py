"""Starting a cloud, looking after it while it runs, and halting it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from skerry.core import events, messages
from skerry.explain import decisions
from skerry.identity import tokens
from skerry.node import backup, credentials, migrations
from skerry.node.cloud import Cloud

log = logging.getLogger(__name__)

_TEND_SECONDS = 2
_ROUNDS_BETWEEN_PRUNING = 300
_HISTORY = timedelta(days=7)  # Of events, of placements, and of the steps of finished operations.


def prepare(cloud: Cloud, origin: str) -> None:
    """Bring the database up to date, and check the settings against what it holds."""
    if (revision := migrations.revision_of(cloud.db)) and revision != migrations.REVISIONS[-1]:
        kept = backup.set_aside(cloud.state, cloud.settings, revision, "migration")
        log.info("Migrating the database. Its present state is in %s.", kept)
    migrations.upgrade(cloud.db)
    cloud.engine.migrate()
    with cloud.db.read() as tx:
        for caretaker in cloud.caretakers:
            caretaker.verify(tx)
    cloud.state.remember(cloud.settings)
    credentials.provide(cloud, origin)


@contextmanager
def running(cloud: Cloud) -> Iterator[None]:
    """Run operations. Leaving the block ends the control plane only."""
    for caretaker in cloud.caretakers:
        caretaker.restore()
    cloud.state.set_halted(False)
    cloud.engine.launch()
    try:
        yield
    finally:
        cloud.engine.stop()


@contextmanager
def looked_after(cloud: Cloud) -> Iterator[None]:
    """Call `tend`, and more rarely `prune`, in the background."""
    stopping = threading.Event()

    def go_round() -> None:
        rounds = 0
        while not stopping.wait(_TEND_SECONDS):
            try:
                tend(cloud)
                if (rounds := rounds + 1) % _ROUNDS_BETWEEN_PRUNING == 1:
                    prune(cloud)
            except Exception:
                log.exception("Upkeep failed, and will be tried again")

    threading.Thread(target=go_round, name="upkeep", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def tend(cloud: Cloud) -> None:
    cloud.engine.reconcile()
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
    for caretaker in reversed(cloud.caretakers):
        yield from caretaker.halt()
    cloud.state.set_halted(True)
