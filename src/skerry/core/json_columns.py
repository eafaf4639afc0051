"""SQL expressions on JSON that behave the same on SQLite and on PostgreSQL."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from skerry.core.schema import Condition


def has_pair(column: sa.Column[Any], key: str, value: str) -> Condition:
    # A JSON path cannot hold every key on SQLite, so walk the object instead.
    each = _JsonPairs(column).table_valued("key", "value")
    return sa.exists().select_from(each).where(each.c.key == key, each.c.value == value)


def has_item(column: sa.Column[Any], value: str) -> Condition:
    each = _JsonItems(column).table_valued("value")
    return sa.exists().select_from(each).where(each.c.value == value)


def has_any_item(column: sa.Column[Any], values: Collection[str]) -> Condition:
    each = _JsonItems(column).table_valued("value")
    return sa.exists().select_from(each).where(each.c.value.in_(values))


def is_among(column: sa.Column[Any], parameter: str) -> Condition:
    """Match any of these texts. They are one parameter, so one statement serves every length."""
    each = _JsonItems(sa.bindparam(parameter, type_=sa.JSON)).table_valued("value")
    return column.in_(sa.select(each.c.value))


class WholeRow(FunctionElement[str]):
    """Selects the whole row that a column belongs to, as the text of a JSON object.

    That text is decoded in one call, and SQLite's driver releases the GIL once for the row and not
    once for each column.
    """

    type = sa.Text()
    inherit_cache = True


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


@compiles(WholeRow)
def _compile_whole_row(element: Any, compiler: Any, **options: Any) -> str:
    (table,) = (column.table for column in element.clauses)
    if compiler.dialect.name != "sqlite":
        return f"CAST(to_json({compiler.preparer.format_table(table)}.*) AS text)"
    pairs = []
    for column in table.c:
        value = compiler.process(column)
        pairs += [
            f"'{column.name}'",
            f"json({value})" if isinstance(column.type, sa.JSON) else value,
        ]
    return f"json_object({', '.join(pairs)})"
