"""What a run has done and found."""

import random
from collections import Counter

from tests.torture.victim import Aim


class Tally:
    def __init__(self, seed, wanted):
        self.wanted = wanted  # The operations in whose steps a kill must land.
        self.kills = Counter()  # By kind.
        self.in_flight = Counter()  # For each operation, the kills at which one was unfinished.
        self.in_step = Counter()  # And those at which one was inside a step.
        self.at_once = Counter()  # The kills, by how many operations were unfinished.
        self.times_killed = Counter()  # By operation id.
        self.requests, self.plays, self.checksums, self.violations = Counter(), 0, 0, []
        self.start_up = 0.5
        self._chance, self._hits, self._seconds = random.Random(seed), Counter(), {}

    @property
    def missed(self):
        return self.wanted - self.in_step.keys()

    def aim(self):
        return Aim(self._chance.random(), self.missed, self._hits, self._seconds, self.start_up)

    def add_kill(self, trace, operation_ids):
        """Count a kill, given the dead process's trace and the operations that hold a row."""
        working = Counter()
        for word, *fields in (line.split("\t") for line in trace.splitlines()):
            if word == "kill":
                self.kills[fields[0]] += 1
                continue
            working[step := tuple(fields[:2])] += 1 if word == "begin" else -1
            if word == "end":
                self._seconds[step] = [*self._seconds.get(step, [])[-7:], float(fields[2])]
        self._hits.update(list(+working))
        self.in_step.update(inside := {operation for operation, _ in +working})
        self.in_flight.update(inside | {each.partition(":")[0] for each in operation_ids})
        self.at_once[len(operation_ids)] += 1
        self.times_killed.update(operation_ids)

    def table(self, operations):
        """Yield the lines that say how often each operation was met."""
        yield f"{'Operation':42} In flight  In a step"
        for name in sorted(self.in_flight):
            yield f"{name:42} {self.in_flight[name]:9} {self.in_step[name]:10}"
        yield f"Never in flight: {', '.join(sorted(operations - self.in_flight.keys())) or 'none'}."
        yield f"Never in a step: {', '.join(sorted(operations - self.in_step.keys())) or 'none'}."

    def __str__(self):
        busy = self.kills.total() - self.at_once[0]
        return (
            f"{self.kills.total()} kills: {_listed(self.kills)}.\n"
            f"{busy} met an unfinished operation, and {busy - self.at_once[1]} met several. "
            f"One operation was killed {max(self.times_killed.values(), default=0)} times.\n"
            f"Killed inside: {len(self.in_step)} operations, {len(self._hits)} steps.\n"
            f"{self.plays} scenarios played. Tenants' requests: {_listed(self.requests)}.\n"
            f"{self.checksums} checksums. {len(self.violations)} violations."
        )


def _listed(counts):
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))
