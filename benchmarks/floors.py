"""The project's targets for speed, and whether a run has met them."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks import printing
from benchmarks.printing import number


class Floor(NamedTuple):
    title: str
    measured: str
    wanted: str
    is_met: bool
    limit: str  # What holds the measure back.


def at_least(title: str, ratio: float, least: float, limit: str) -> Floor:
    return Floor(title, f"{number(ratio)} times", f"At least {least:g}", ratio >= least, limit)


def at_most(title: str, ratio: float, most: float, limit: str) -> Floor:
    return Floor(title, f"{number(ratio)} times", f"At most {most:g}", ratio <= most, limit)


def verdict(is_met: bool) -> str:
    return "Yes" if is_met else "**No**"


def report(floors: Sequence[Floor]) -> None:
    rows = [(each.title, each.measured, each.wanted, verdict(each.is_met)) for each in floors]
    printing.table(("Measure", "Figure", "Floor", "Met"), rows)
    conclude(floors)


def conclude(floors: Sequence[Floor]) -> None:
    missed = [each for each in floors if not each.is_met]
    print(f"{len(floors) - len(missed)} of {len(floors)} floors are met.\n", flush=True)
    if missed:
        rows = [(each.title, each.measured, each.wanted, each.limit) for each in missed]
        printing.table(("Not met", "Figure", "Floor", "Why"), rows)
