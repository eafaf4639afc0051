"""The page of settings. A setting's meaning is the string under its field."""

import ast
from collections.abc import Iterator
from inspect import getsource
from itertools import pairwise

from msgspec import inspect

from skerry.core.fields import Section
from skerry.node.settings import Settings
from skerry.reference import markdown, values

_OPENING = (
    "[Configuration](../configuration.md#settings) says where settings come from. `NAME` is yours "
    "to choose: up to 63 letters, digits, `_`, `.` and `-`, beginning with a letter or a digit."
)


def page() -> str:
    return markdown.page("Settings", _OPENING, *section(inspect.type_info(Settings)))


def _meanings(table: type) -> dict[str, str]:
    """Read the string under each field from the source, since Python discards those strings."""
    found: dict[str, str] = {}
    for each in reversed(table.__mro__):
        if issubclass(each, Section):
            (definition,) = ast.parse(getsource(each)).body
            for pair in pairwise(ast.iter_child_nodes(definition)):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = " ".join(text.split())
    return found


def section(kind: inspect.Type, path: str = "", opening: str = "") -> Iterator[str]:
    assert isinstance(kind, inspect.StructType)
    meaning, rows, below = _meanings(kind.cls), [], list[str]()
    for field in kind.fields:
        key, own = path + field.name, field.type
        own = own.types[0] if isinstance(own, inspect.UnionType) else own  # TOML has no null.
        if inner := next(values.structs_in(own), None):
            key += ".NAME" if isinstance(own, inspect.DictType) else ""
            below += [f"## {key}", *section(inner, f"{key}.", meaning.get(field.name, ""))]
        elif field.name in meaning:
            rows.append(
                (f"`{key}`", values.describe(own), values.default(field), meaning[field.name])
            )
        else:
            raise ValueError(f"The setting {key} needs a string under its field, with its meaning.")
    yield from (opening, markdown.table(("Key", "Type", "Default", "Meaning"), rows), *below)
