"""`skerry up` in a forked process that sends itself SIGKILL at a random moment.

Most operations are over within milliseconds, so a kill from outside would seldom meet one. Here a
step that begins may start a timer, which runs for a random part of the time that the step takes.
"""

import itertools
import multiprocessing
import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from skerry.cli import garbage_collection, loading, up_down
from skerry.core import events, periodic
from skerry.core.postgresql import Postgresql
from tests.support import slow_calls

_AT_START_UP, _AT_ANY_TIME, _AT_COMMIT = 0.08, 0.15, 0.02  # The chances of each kind of kill.


class Aim(NamedTuple):
    """Where to die. A step is known by its operation's name and its own."""

    seed: float
    missed: set  # The operations that no kill has landed in yet.
    hits: Counter  # How often each step has been killed.
    seconds: dict  # How long each step has taken lately.
    start_up: float  # How long a start takes.

    def chance_at(self, step):
        """Until every operation has been hit, most kills are saved for those that have not."""
        if step[0] in self.missed:
            return 1
        least, for_a_new_step = (0.01, 0.15) if self.missed else (0.25, 0.75)
        return least + for_a_new_step / (1 + self.hits[step]) ** 2


class Files(NamedTuple):
    state: Path
    log: Path
    trace: Path  # A line for each step that begins or ends, and one for the kill.
    permit: Path  # Whoever removes it first decides: the process dies, or it is left to live.


def live(files, settings, aim, slow_calls_report):
    threading.Thread(target=_end_with_the_test, daemon=True).start()
    log = os.open(files.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    if slow_calls_report:
        slow_calls.report = slow_calls_report
        slow_calls.watch()
    killer, chance = _Killer(files, aim), random.Random(aim.seed)
    loading.Cloud = partial(loading.Cloud, wrap_step=killer.run_step)
    events.emit = partial(killer.emit, events.emit)
    if chance.random() < 0.3:  # Or few processes would live to see a periodic task.
        periodic.running = partial(_often, periodic.running, files.permit)
    if chance.random() < 0.5:  # As when another node writes too, so that requests are rehearsed.
        Postgresql.is_contended = True
    if chance.random() < _AT_START_UP:
        killer.kill_within(aim.start_up, "during start-up")
    elif chance.random() < _AT_ANY_TIME:
        killer.kill_within(3 * aim.start_up, "at any time")
    with garbage_collection.long_lived():
        pass  # All that is imported.
    with garbage_collection.whole_command():
        up_down.up(files.state, None, settings, {})


def _often(running, permit, tasks, seconds, settings):
    """Run the periodic tasks ten times as often for as long as the process may die."""
    rounds = itertools.count(1)

    def due():
        return tasks() if next(rounds) % 10 == 0 or permit.exists() else ()

    return running(due, seconds / 10, settings)


def _end_with_the_test():
    multiprocessing.parent_process().join()
    os._exit(1)


class _Killer:
    def __init__(self, files, aim):
        self._permit, self._aim, self._chance = files.permit, aim, random.Random(-aim.seed - 1)
        self._trace = os.open(files.trace, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)

    def run_step(self, operation, step, work):
        aim, began = self._aim, time.monotonic()
        self._note("begin", operation, step)
        if self._chance.random() < aim.chance_at(key := (operation, step)):
            like_it = aim.seconds.get(key) or self._chance.choice([[0.01], *aim.seconds.values()])
            # Some timers outlast the step, and so meet the recording of its outcome.
            self.kill_within(1.3 * self._chance.choice(like_it), "timed from a step")
        try:
            return work()
        finally:
            if operation in aim.missed:  # The timer is late, and the next chance may be far off.
                self._kill("as a step ended")
            self._note("end", operation, step, time.monotonic() - began)

    def emit(self, plainly, tx, event_type, subject, operation_id=None):
        """An operation's first event is committed before its head start, and its last before the
        workflow's result."""
        plainly(tx, event_type, subject, operation_id)
        if operation_id and self._chance.random() < _AT_COMMIT:
            tx.after_commit.insert(0, partial(self._kill, "at a commit"))

    def kill_within(self, seconds, kind):
        if self._permit.exists():
            threading.Timer(self._chance.uniform(0, seconds), self._kill, [kind]).start()

    def _kill(self, kind):
        with suppress(FileNotFoundError):
            self._permit.unlink()
            self._note("kill", kind)
            os.kill(os.getpid(), signal.SIGKILL)

    def _note(self, *fields):
        os.write(self._trace, "\t".join(map(str, fields)).encode() + b"\n")
