"""Conditions on JSON columns, which mean the same on both databases."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from skerry.core.table import Condition


def has_pair(column: sa.Column[Any], key: str, value: str) -> Condition:
    # A JSON path cannot hold every key on SQLite, so walk the object instead.
    each = _JsonPairs(column).table_valued("key", "value")
    return sa.exists().select_from(each).where(each.c.key == key, each.c.value == value)


def has_item(column: sa.Column[Any], value: str) -> Condition:
    each = _JsonItems(column).table_valued("value")
    return sa.exists().select_from(each).where(each.c.value == value)


class _JsonPairs(FunctionElement[Any]):
    name = "json_each_text"
    inherit_cache = True


class _JsonItems(FunctionElement[Any]):
    name = "json_array_elements_text"
    inherit_cache = True


@compiles(_JsonPairs)
@compiles(_JsonItems)
def _compile_json_rows(element: _JsonPairs | _JsonItems, compiler: Any, **options: Any) -> str:
    function = "json_each" if compiler.dialect.name == "sqlite" else element.name
    return f"{function}({compiler.process(element.clauses, **options)})"
