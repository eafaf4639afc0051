"""Declared types and defaults, in words."""

import json
from collections.abc import Iterator

import msgspec
from msgspec import inspect

from skerry.core.fields import MAX_INTEGER
from skerry.http.microversions import VersionRange, split_range

_PLAIN: dict[type[inspect.Type], str] = {
    inspect.AnyType: "anything",
    inspect.BoolType: "boolean",
    inspect.BytesType: "base64",
    inspect.DateTimeType: "time",
    inspect.DateType: "date",
    inspect.NoneType: "null",
    inspect.UUIDType: "UUID",
}
_FLAG = {inspect.BoolType, inspect.IntType, inspect.StrType}  # As `fields.Flag` declares one.


def describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=options):
            return _either(options)
        case inspect.LiteralType(values=values):
            return " or ".join(f"`{value}`" for value in values)
        case inspect.StructType():
            return f"*{name_of(kind)}*"
        case inspect.IntType() | inspect.FloatType():
            return _number(kind)
        case inspect.StrType(pattern=str(pattern)):
            return "text matching `{}`".format(pattern.removeprefix("^").removesuffix(r"\Z"))
        case inspect.StrType():
            return f"text{_length(kind.min_length, kind.max_length)}"
        case inspect.TupleType(item_types=items):
            return f"[{', '.join(map(describe, items))}]"
        case inspect.CollectionType():
            return f"list{_length(kind.min_length, kind.max_length)} of {describe(kind.item_type)}"
        case inspect.DictType(value_type=inspect.AnyType()):
            return "object"
        case inspect.DictType():
            return f"map{_length(kind.min_length, kind.max_length)} of {describe(kind.value_type)}"
        case inspect.Metadata(extra_json_schema={"description": str(said)}):
            return said
        case inspect.CustomType() if kind.cls is object:
            return "refused unless empty"
    return _PLAIN[type(kind)]


def describe_field(field: inspect.Field) -> str:
    """Describe a field's type. "or null" is left out where null is the default."""
    said = describe(split_range(field.type)[0])
    return said.removesuffix(" or null") if field.default is None else said


def describe_range(versions: VersionRange) -> str:
    ends = {"from": versions.since, "before": versions.until}
    return ", ".join(f"{word} {version}" for word, version in ends.items() if version)


def with_range(name: str, versions: VersionRange | None) -> str:
    """Name a field or a parameter, with the versions that have it."""
    return f"`{name}` ({describe_range(versions)})" if versions else f"`{name}`"


def default(field: inspect.Field) -> str:
    if field.required:
        return "required"
    value = field.default_factory() if callable(field.default_factory) else field.default
    if value in (None, msgspec.UNSET, msgspec.NODEFAULT) or isinstance(value, msgspec.Struct):
        return ""
    return f"`{json.dumps(value)}`"


def name_of(kind: inspect.StructType) -> str:
    return kind.cls.__name__.lstrip("_")


def structs_in(kind: inspect.Type) -> Iterator[inspect.StructType]:
    inner: tuple[inspect.Type, ...] = ()
    match kind:
        case inspect.StructType():
            yield kind
            inner = tuple(split_range(field.type)[0] for field in kind.fields)
        case inspect.UnionType():
            inner = kind.types
        case inspect.CollectionType():
            inner = (kind.item_type,)
        case inspect.DictType():
            inner = (kind.value_type,)
    for each in inner:
        yield from structs_in(each)


def _either(options: tuple[inspect.Type, ...]) -> str:
    if set(map(type, options)) - {inspect.NoneType} == _FLAG:
        options = tuple(o for o in options if isinstance(o, inspect.BoolType | inspect.NoneType))
    return " or ".join(map(describe, options))


def _number(kind: inspect.IntType | inspect.FloatType) -> str:
    noun = "integer" if isinstance(kind, inspect.IntType) else "number"
    bounds = {"≥": kind.ge, ">": kind.gt, "≤": None if kind.le == MAX_INTEGER else kind.le}
    said = [f"{sign} {bound:.15g}" for sign, bound in bounds.items() if bound is not None]
    if bounds["≥"] is not None and bounds["≤"] is not None:
        return f"{noun} ({kind.ge:.15g} to {kind.le:.15g})"
    return f"{noun} {', '.join(said)}".strip()


def _length(least: int | None, most: int | None) -> str:
    if most is None:
        return f" ({least} or more)" if least else ""
    return f" ({least or 0} to {most})"
