"""Statements that are built once, for the paths that every request takes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import dialect

from skerry.core import schema, sqlite

_SQLITE = dialect(paramstyle="named", json_serializer=schema.to_json)


class Prepared:
    """A statement that is compiled once. It has named parameters, and returns texts and numbers.

    On SQLite it goes straight to the driver, since SQLAlchemy would take longer than the query.
    """

    def __init__(self, statement: sa.Executable) -> None:
        self._statement: Any = statement

    def run(self, connection: sa.Connection, values: Mapping[str, Any]) -> Sequence[Any]:
        if connection.dialect.name != _SQLITE.name:
            result = connection.execute(self._statement, values)
            return result.all() if result.returns_rows else []
        sql, constants, converters = self._compiled
        if constants or converters:
            converted = {name: convert(values[name]) for name, convert in converters.items()}
            values = {**constants, **values, **converted}
        return sqlite.run(connection, sql, values)

    @cached_property
    def _compiled(self) -> tuple[str, dict[str, Any], dict[str, Callable[[Any], Any]]]:
        compiled = self._statement.compile(dialect=_SQLITE)
        constants, converters = {}, {}
        for parameter, name in compiled.bind_names.items():
            convert = parameter.type.dialect_impl(_SQLITE).bind_processor(_SQLITE)
            if not parameter.required:
                constants[name] = convert(parameter.value) if convert else parameter.value
            elif convert:
                converters[name] = convert
        return compiled.string, constants, converters
