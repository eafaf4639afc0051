"""Printing tables, lines and JSON."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import msgspec


def as_json(document: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(document)).decode())


def lines(texts: Iterable[str]) -> None:
    """Print lines with control characters escaped, since tenants choose the names in them."""
    for text in texts:
        print(_escaped(text), flush=True)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


class Meter:
    """Shows progress on standard error, as a line for each tenth, so that a log stays short."""

    def __init__(self) -> None:
        self._shown: dict[str, int] = {}

    def show(self, label: str, percent: int) -> None:
        if self._shown.get(label) != percent // 10:
            self._shown[label] = percent // 10
            print(_escaped(f"{label}: {percent}%"), file=sys.stderr, flush=True)


def _escaped(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def span(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
