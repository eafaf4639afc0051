"""The two sides' results as ratios, and as tables."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import getitem
from typing import NamedTuple

from benchmarks import printing
from benchmarks.client import KINDS
from benchmarks.printing import duration, mebibytes, number, percent, rate
from skerry.core.fields import Json

SIDES = {"openstack": "OpenStack", "skerry": "Skerry"}


class Measure(NamedTuple):
    title: str
    keys: tuple[str, ...]  # The way to its figure in one side's results.
    show: Callable[[float], str]
    floor: int  # How many times better Skerry must be.

    def of(self, side: Json) -> float:
        return reduce(getitem, self.keys, side)

    def ratio(self, results: Json) -> float:
        theirs, ours = self.of(results["openstack"]), self.of(results["skerry"])
        return ours / theirs if self.show is rate else theirs / ours


def measures(results: Json) -> Iterator[Measure]:
    listed = next(iter(results.values()))["sizes"]["resources"]
    for title, keys, show, floor in (
        ("Create to `available`, median", ("create", "median"), duration, 6),
        ("Creates finished, 16 clients", ("creates", "per_second"), rate, 12),
        ("GET by id, 16 connections", ("gets_per_second",), rate, 30),
        (f"List {listed:,} in detail", ("list", "median"), duration, 30),
    ):
        for kind in KINDS:
            yield Measure(f"{title}: {kind.name}s", (kind.name, *keys), show, floor)
    yield Measure("First start to the first available volume", ("first_start",), duration, 12)
    yield Measure("Restart to the first available volume", ("restart",), duration, 12)
    yield Measure("Idle memory, all processes (PSS)", ("idle", "memory_mib"), mebibytes, 10)


def is_comparable(results: Json) -> bool:
    conditions = [(side["sizes"], side["cores"]) for side in results.values()]
    return len(conditions) == len(SIDES) and conditions[0] == conditions[1]


def print_ratios(results: Json) -> None:
    rows = []
    for measure in measures(results):
        figures = [measure.show(measure.of(results[side])) for side in SIDES]
        ratio = measure.ratio(results)
        met = "Yes" if ratio >= measure.floor else "**No**"
        rows.append((measure.title, *figures, number(ratio), str(measure.floor), met))
    printing.table(("Measure", *SIDES.values(), "Times better", "Floor", "Met"), rows)


def print_side(name: str, side: Json) -> None:
    rows = [(each.title, each.show(each.of(side))) for each in measures({name: side})]
    printing.table(("Measure", SIDES[name]), rows)


def print_skerry_alone(skerry: Json) -> None:
    rows = [("Idle CPU, of one core", percent(skerry["idle"]["cores"]))]
    for kind in KINDS:
        gets = skerry["gets_among_creates"][kind.name]
        title = f"GET while 16 clients create {kind.name}s: median, 99th percentile"
        rows.append((title, f"{duration(gets['median'])}, {duration(gets['p99'])}"))
    for kind in KINDS:
        spent = skerry[kind.name]["creates"]["client_cores"]
        rows.append(
            (f"The client's CPU while it creates {kind.name}s, of one core", percent(spent))
        )
    printing.table(("Measure", "Skerry"), rows)
