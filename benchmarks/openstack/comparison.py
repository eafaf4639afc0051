"""The two sides' figures as ratios, and as tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks import floors, limits, printing
from benchmarks.client import KINDS
from benchmarks.floors import Floor
from benchmarks.openstack.measuring import Figures
from benchmarks.printing import duration, mebibytes, number, percent, rate, spread

OPENSTACK, SKERRY = "OpenStack", "Skerry"


class Measure(NamedTuple):
    title: str
    key: str
    show: Callable[[float], str]
    floor: int  # How many times better Skerry must be.
    limit: str

    def ratios(self, results: Mapping[str, Figures]) -> list[float]:
        """Return one for each round, in which the two figures were taken one after the other."""
        pairs = zip(results[OPENSTACK][self.key], results[SKERRY][self.key], strict=True)
        return [ours / theirs if self.show is rate else theirs / ours for theirs, ours in pairs]

    def judge(self, results: Mapping[str, Figures]) -> Floor:
        title = f"Beside OpenStack. {self.title}"
        return floors.at_least(title, median(self.ratios(results)), self.floor, self.limit)


def measures(listed: int) -> Iterator[Measure]:
    for title, key, show, floor, limit in (
        ("Create to `available`", "create", duration, 15, limits.CREATE),
        ("Creates finished, 16 clients", "creates a second", rate, 20, limits.CREATES),
        ("GET by id, 16 connections", "GETs a second", rate, 40, limits.GETS),
        (f"List {listed:,} in detail", "list", duration, 40, limits.LIST),
    ):
        for kind in KINDS:
            yield Measure(f"{title}: {kind.name}s", f"{kind.name} {key}", show, floor, limit)
    yield Measure(
        "First start to the first available volume", "first start", duration, 20, limits.FIRST_START
    )
    yield Measure("Restart to the first available volume", "restart", duration, 12, limits.START)
    yield Measure("Idle memory, all processes (PSS)", "idle MiB", mebibytes, 12, limits.MEMORY)


def print_ratios(results: Mapping[str, Figures], chosen: Sequence[Measure]) -> None:
    rows = [
        (
            each.title,
            *(spread(results[side][each.key], each.show) for side in (OPENSTACK, SKERRY)),
            spread(each.ratios(results), number),
            str(each.floor),
            floors.verdict(each.judge(results).is_met),
        )
        for each in chosen
    ]
    printing.table(("Measure", OPENSTACK, SKERRY, "Times better", "Floor", "Met"), rows)


def print_side(side: str, figures: Figures, chosen: Sequence[Measure]) -> None:
    rows = [(each.title, spread(figures[each.key], each.show)) for each in chosen]
    printing.table(("Measure", side), rows)


def print_skerry_alone(figures: Figures) -> None:
    rows = [("Idle CPU, of one core", spread(figures["idle cores"], percent))]
    for kind in KINDS:
        for part, words in (("median", "median"), ("p99", "99th percentile")):
            times = figures[f"{kind.name} GET among creates, {part}"]
            title = f"GET while 16 clients create {kind.name}s: {words}"
            rows.append((title, spread(times, duration)))
    for kind in KINDS:
        title = f"The client's CPU while it creates {kind.name}s, of one core"
        rows.append((title, spread(figures[f"{kind.name} client cores"], percent)))
    printing.table(("Measure", SKERRY), rows)
