"""Parsing and validating the JSON body of a request."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from skerry.core.errors import Invalid, Unprocessable, translate_error
from skerry.core.fields import Json, truth, type_info
from skerry.http import ids
from skerry.http.microversions import Version, split_range

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_BULK = 500

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


def parse(raw: bytes) -> Any:
    if not raw:
        raise Invalid("The request needs a JSON body.")
    if b"\\u0000" in raw and _ESCAPED_NUL.search(raw):  # PostgreSQL cannot store one.
        raise Invalid("The body holds a NUL character.")
    try:
        document = msgspec.json.decode(raw.removeprefix(b"\xef\xbb\xbf"))
        if _depth(document) <= MAX_DEPTH:
            return document
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        pass
    raise Invalid(f"The body is nested more than {MAX_DEPTH} levels deep.")


def convert_or_422(
    document: Any, kind: Any, envelope: str, *, version: Version | None = None
) -> Any:
    """Convert a body, and answer a malformed one with 422 as Manila's manage calls do."""
    with translate_error(Invalid, Unprocessable):
        return convert(document, kind, envelope, version=version)


def convert(
    document: Any, kind: Any, envelope: str | None = None, *, version: Version | None = None
) -> Any:
    """Check the document, or what it holds under `envelope`. "10" and "true" are understood.

    `version` is needed if the type has `versioned` fields.
    """
    if envelope is not None:
        if not isinstance(document, dict) or envelope not in document:
            raise Invalid(f"The body must be an object with the key '{envelope}'.")
        document = document[envelope]
    try:
        normal = _normalised(document, type_info(kind), "", version)
        return msgspec.convert(normal, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        within = place.partition("`$")[2].removesuffix("`")
        path = (envelope or "") + within
        if problem.startswith("Invalid enum value") and (
            choices := ", ".join(_choices(type_info(kind), within))
        ):
            problem = f"{problem.removeprefix('Invalid enum value ')} is none of {choices}"
        raise Invalid(f"Invalid input for '{path.lstrip('.') or 'body'}': {problem}.") from None


def several(document: Any, envelope: str) -> list[Any] | None:
    """Split a body whose envelope is in the plural into a body for each item."""
    if not isinstance(document, dict) or f"{envelope}s" not in document:
        return None
    items = document[f"{envelope}s"]
    if not isinstance(items, list) or not 0 < len(items) <= MAX_BULK:
        raise Invalid(f"'{envelope}s' must be a list of 1 to {MAX_BULK} items.")
    return [{envelope: item} for item in items]


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [x for each in level for x in (each.values() if isinstance(each, dict) else each)]
    return depth


def _choices(kind: inspect.Type, place: str) -> Iterator[str]:
    """Yield the values allowed at a place such as ".disks[0].type", which msgspec's errors omit."""
    match kind:
        case inspect.LiteralType() if not place:
            yield from map(str, kind.values)
        case inspect.UnionType():
            for option in kind.types:
                yield from _choices(option, place)
        case inspect.StructType():
            for field in kind.fields:
                if place.startswith(step := f".{field.encode_name}"):
                    yield from _choices(split_range(field.type)[0], place.removeprefix(step))
        case inspect.CollectionType(item_type=item) | inspect.TupleType(item_types=(item,)):
            yield from _choices(item, place.partition("]")[2])


def _normalised_fields(value: Json, kind: inspect.StructType, version: Version | None) -> Json:
    result = dict(value)
    for field in kind.fields:
        if (name := field.encode_name) not in value:
            continue
        field_type, versions = split_range(field.type)
        if versions:
            assert version, f"'{name}' is versioned, so its body must be read at a version"
            if not versions.accepts(version, name, value[name]):
                del result[name]
                continue
        result[name] = _normalised(value[name], field_type, name, version)
    return result


def _normalised(value: Any, kind: inspect.Type, name: str, version: Version | None) -> Any:
    """Normalise the ids, booleans and numbers in declared fields. Metadata stays as it was sent."""
    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    for option in options:
        if isinstance(value, dict) and isinstance(option, inspect.StructType):
            return _normalised_fields(value, option, version)
        if isinstance(value, list) and isinstance(option, inspect.ListType):
            return [_normalised(item, option.item_type, name, version) for item in value]
    if not isinstance(value, str):
        return value
    kinds = set(map(type, options))
    if inspect.StrType in kinds:
        return ids.as_stored(name, value)
    if inspect.BoolType in kinds and truth(value) is not None:
        return truth(value)
    return value.strip() if inspect.IntType in kinds else value
