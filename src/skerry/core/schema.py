"""The schema, and how Python types are stored in it."""

from datetime import datetime
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import msgspec
import sqlalchemy as sa

Condition = sa.ColumnElement[bool]

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

# Byte order is SQLite's only order, so both databases sort alike.
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

_COLUMN_TYPES: dict[type, sa.types.TypeEngine[Any]] = {
    str: TEXT,
    int: sa.BigInteger(),
    bool: sa.Boolean(),
    datetime: sa.DateTime(),
    dict: sa.JSON(),
    list: sa.JSON(),
    msgspec.Struct: sa.JSON(none_as_null=True),
}


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def column(name: str, annotation: Any) -> sa.Column[Any]:
    """Make the column for a field. `X | None` may be null; lists, dicts and structs are JSON."""
    nullable = isinstance(annotation, UnionType)
    if nullable:
        (annotation,) = set(get_args(annotation)) - {NoneType}
    kind = get_origin(annotation) or annotation
    stored_as = _COLUMN_TYPES[msgspec.Struct if issubclass(kind, msgspec.Struct) else kind]
    return sa.Column(name, stored_as, nullable=nullable, primary_key=name == "id")
