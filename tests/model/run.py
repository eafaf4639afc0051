"""Rounds of random, overlapping requests, each followed by an audit and a look at all the data."""

import logging
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler

from tests.model import remembering
from tests.model.actions import ACTIONS, WEIGHTS
from tests.model.actor import Actor, Declined, Pointless
from tests.model.data import Files
from tests.model.faults import RandomFaults
from tests.model.world import World
from tests.support.cloud import LocalCloud

_THREADS, _ACTIONS_IN_A_ROUND = 3, 8  # For each thread.
_SETTINGS = (
    *("compute.shutdown_timeout=0", "compute.detach_timeout=1", "volume.replication_interval=1"),
    *("volume.image_cache.max_count=2", "volume.quota.volumes=-1", "volume.quota.snapshots=-1"),
)


@dataclass
class Outcome:
    violations: list[str] = field(default_factory=list)
    trace: list[str] = field(default_factory=list)  # The last rounds' requests.
    sent: Counter = field(default_factory=Counter)  # By action.
    accepted: Counter = field(default_factory=Counter)
    compared: int = 0
    failures: int = 0  # Those that were injected.
    seconds: float = 0

    def __str__(self):
        return (
            f"{self.sent.total()} actions in {self.seconds:.0f} s, of which "
            f"{self.accepted.total()} were accepted; {self.failures} injected failures; "
            f"{self.compared} comparisons of data; {len(self.violations)} violations."
        )


def run(state_dir, actions, seed, *, real=False):
    """The seed fixes each thread's random numbers, but not how the threads interleave."""
    outcome, faults, began = Outcome(), RandomFaults(seed), time.monotonic()
    with ExitStack() as stack:
        tracebacks = BufferingHandler(10_000)
        tracebacks.addFilter(lambda record: bool(record.exc_info))
        logging.getLogger("skerry").addHandler(tracebacks)
        stack.callback(logging.getLogger("skerry").removeHandler, tracebacks)
        if real:  # One pool is a plain directory, which on most machines cannot reflink.
            store = Files(state_dir.with_name("unpacked.raw"))
            more = [f"volume.backends.beta.directory={state_dir}/beta"]
        else:
            store, more = remembering.Memory(faults), []
            stack.enter_context(remembering.installed(store))
        cloud = LocalCloud(state_dir, [*_SETTINGS, *more], simulate=not real)
        stack.enter_context(closing(cloud)).start()
        world = World(cloud, store)
        cloud.wrap_step = faults.run_step
        actors = [Actor(world, random.Random(f"{seed}/{number}")) for number in range(_THREADS)]
        threads = stack.enter_context(ThreadPoolExecutor(_THREADS))
        while outcome.sent.total() < actions and not outcome.violations:
            for done in threads.map(_play, actors):
                outcome.sent.update(name for name, _ in done)
                outcome.accepted.update(name for name, was_accepted in done if was_accepted)
            outcome.violations += [*world.audit(), *world.compare()]
            outcome.violations += map(logging.Formatter().format, tracebacks.buffer)
    outcome.trace, outcome.compared = list(world.trace), world.compared
    outcome.failures, outcome.seconds = faults.failures, time.monotonic() - began
    return outcome


def _play(actor):
    """Return the name of each action, and whether it was accepted."""
    done = []
    while len(done) < _ACTIONS_IN_A_ROUND:
        (action,) = actor.random.choices(ACTIONS, WEIGHTS)
        with suppress(Pointless):
            try:
                action(actor)
                done.append((action.__name__, True))
            except Declined:
                done.append((action.__name__, False))
    return done
