"""Printing tables, lines and JSON."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import msgspec


def as_json(document: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(document)).decode())


def lines(texts: Iterable[str]) -> None:
    """Print lines with control characters escaped, since tenants choose the names in them."""
    for text in texts:
        print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in text))


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def span(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
