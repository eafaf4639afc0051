"""Markdown tables on standard output, and progress on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median

_BEGAN = time.monotonic()


def progress(message: str) -> None:
    print(f"[{time.monotonic() - _BEGAN:5.0f} s] {message}", file=sys.stderr, flush=True)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    lines.insert(1, "|---" * len(heading) + "|")
    print(*lines, "", sep="\n", flush=True)


def number(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(max(decimals, 0), 3)}f}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def rate(per_second: float) -> str:
    return f"{number(per_second)} a second"


def mebibytes(amount: float) -> str:
    return f"{number(amount)} MiB"


def percent(fraction: float) -> str:
    return f"{fraction:.1%}"


def spread(figures: Sequence[float], show: Callable[[float], str]) -> str:
    """Return the median, and in brackets the lowest and the highest."""
    middle, ends = show(median(figures)), [show(min(figures)), show(max(figures))]
    unit = middle[len(middle.split()[0]) :]
    if all(end.endswith(unit) for end in ends):
        ends = [end.removesuffix(unit) for end in ends]
    return f"{middle} ({' to '.join(ends)})"
