"""Filters of lists, each of which turns a query parameter into a condition on rows."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Unpack

import sqlalchemy as sa

from skerry.core.clock import as_utc
from skerry.core.errors import Invalid
from skerry.core.fields import boolean
from skerry.core.json_columns import has_item, has_pair
from skerry.core.table import Condition
from skerry.http.call import whole_number
from skerry.http.microversions import RangeOptions, VersionRange

Filter = Callable[[str], Condition]

_COMPARISONS: dict[str, Callable[[Any, Any], Condition]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}


@dataclass(frozen=True)
class Versioned:
    """A filter that only some microversions have."""

    apply: Filter
    versions: VersionRange

    def __call__(self, text: str) -> Condition:
        return self.apply(text)


def versioned(filters: Mapping[str, Filter], **options: Unpack[RangeOptions]) -> dict[str, Filter]:
    """Limit these filters, by their parameters' names, to a range of microversions."""
    return {name: Versioned(each, VersionRange(**options)) for name, each in filters.items()}


def equals(column: sa.Column[Any]) -> Filter:
    return lambda text: column == _typed(column, text)


def always(value: object) -> Filter:
    """Match by a field that has the same value in every row's view."""
    return lambda text: sa.true() if text.lower() == str(value).lower() else sa.false()


def at_least(column: sa.Column[Any]) -> Filter:
    return lambda text: column >= _typed(column, text)


def at_most(column: sa.Column[Any]) -> Filter:
    return lambda text: column <= _typed(column, text)


def compared(column: sa.Column[Any]) -> Filter:
    """Match comparisons between commas, such as "gte:2026-01-01,lt:2026-02-01"."""

    def one(text: str) -> Condition:
        sign, _, value = text.partition(":")
        if sign not in _COMPARISONS:
            return equals(column)(text)
        return _COMPARISONS[sign](column, _typed(column, value))

    return lambda text: sa.and_(*map(one, text.split(",")))


def contains(column: sa.ColumnElement[Any]) -> Filter:
    """Match a substring. Case is ignored for ASCII only, which both databases fold alike."""
    lowered = sa.func.lower(column, type_=sa.Text)
    return lambda text: lowered.contains(text.encode().lower().decode(), autoescape=True)


def tagged(column: sa.Column[Any], read: Callable[[str], str] = str) -> dict[str, Filter]:
    """Return the four filters of a list of tags. Each takes tags between commas."""

    def each(text: str) -> list[Condition]:
        return [has_item(column, read(tag)) for tag in text.split(",")]

    return {
        "tags": lambda text: sa.and_(*each(text)),
        "tags-any": lambda text: sa.or_(*each(text)),
        "not-tags": lambda text: ~sa.and_(*each(text)),
        "not-tags-any": lambda text: ~sa.or_(*each(text)),
    }


def has_pairs(column: sa.Column[Any]) -> Filter:
    """Match rows whose JSON object holds every pair of a dictionary."""
    return lambda text: sa.and_(
        sa.true(), *(has_pair(column, *pair) for pair in pairs(text, column.name).items())
    )


def pairs(text: str, name: str) -> dict[str, str]:
    """Read a dictionary that a client wrote as a Python literal."""
    try:
        found = {str(key): str(value) for key, value in ast.literal_eval(text or "{}").items()}
        if b"\0" not in "".join((*found, *found.values())).encode():
            return found
    except (AttributeError, MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        pass
    raise Invalid(f"'{name}' must be a dictionary such as {{'key': 'value'}}.")


def _typed(column: sa.Column[Any], text: str) -> object:
    kind = column.type.python_type
    if kind is bool:
        return boolean(text, column.name)
    if kind is int:
        return whole_number(text, column.name, highest=2**63 - 1)
    if kind is not datetime:
        return text
    return as_utc(text)
