"""A control plane that is killed in the middle of an operation."""

import itertools
import os
import signal

from skerry.cli.client import until
from skerry.core.waiting import Blocked
from skerry.node import lifecycle
from skerry.node.cloud import Cloud
from skerry.node.state_directory import StateDirectory
from tests.support.cloud import is_idle
from tests.support.forking import processes


def crash_at_each_step(state_dir, operation):
    """Run the pending work, dying between each step's work and its record. Return how often."""
    crashes = 0
    while True:
        # After a crash, the first step to run is the one that was not recorded.
        child = processes.Process(target=_run, args=(state_dir, operation, 2 if crashes else 1))
        child.start()
        try:
            child.join(timeout=120)
            if child.exitcode != -signal.SIGKILL:
                assert child.exitcode == 0
                return crashes
        finally:
            child.kill()
        crashes += 1


def _run(state_dir, doomed, fatal):
    steps = itertools.count(1)
    working = set()

    def die_after(operation, step, work):
        working.add(work)
        is_over = True
        try:
            return work()
        except Blocked:
            is_over = False
            raise
        finally:
            if is_over and operation == doomed and next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            working.remove(work)

    state = StateDirectory(state_dir)
    node = Cloud(state, state.settings(), wrap_step=die_after)
    with lifecycle.running(node):
        until(lambda: is_idle(node) and not working, "the operations to end")
        os._exit(0)
