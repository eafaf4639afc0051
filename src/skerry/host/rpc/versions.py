"""The version of what nodes say to each other, and reading what a later version has sent.

The version covers calls, offers and the names of operations. Nodes whose versions are neighbours
work together, so a cluster can be upgraded one node at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import inspect

from skerry.core.errors import Unavailable
from skerry.core.fields import Json, type_info

VERSION = 1

OnUnknown = Callable[[str, object], object]


def require_neighbours(node: str, version: int, other: str, other_version: int) -> None:
    """Refuse two nodes that are more than one version apart, and say which must be upgraded."""
    if abs(version - other_version) > 1:
        (low, older), (high, newer) = sorted([(version, node), (other_version, other)])
        raise Unavailable(
            f"The node {older} has RPC version {low} and the node {newer} has version {high}, "
            f"which are too far apart. Upgrade every node to a release with version {low + 1} "
            "first, or stop them all and upgrade them together."
        )


def needs_upgrade(node: str, wanted: str) -> Unavailable:
    return Unavailable(
        f"The node {node} runs an earlier release of Skerry, which lacks {wanted}. "
        "Upgrade that node, and try again."
    )


def known_part(value: Any, kind: Any, on_unknown: OnUnknown = lambda *_: None) -> Any:
    """Return decoded data without the fields and the choices that this type lacks.

    Each one that is left out is reported, with its name and its value.
    """
    return _known_part(value, type_info(kind), on_unknown)


def _known_part(value: Any, kind: inspect.Type, on_unknown: OnUnknown) -> Any:
    match value, kind:
        case _, inspect.UnionType():
            for option in kind.types:
                value = _known_part(value, option, on_unknown)
        case dict(), inspect.StructType(tag_field=str(key)) if value.get(key) == kind.tag:
            untagged = {name: each for name, each in value.items() if name != key}
            return {key: kind.tag} | _known_fields(untagged, kind.fields, on_unknown)
        case dict(), inspect.StructType(tag_field=None) | inspect.DataclassType():
            return _known_fields(value, kind.fields, on_unknown)
        case dict(), inspect.DictType():
            return {k: _known_part(v, kind.value_type, on_unknown) for k, v in value.items()}
        case list(), inspect.NamedTupleType():
            for position, extra in enumerate(value[len(kind.fields) :], len(kind.fields) + 1):
                on_unknown(f"item {position}", extra)
            pairs = zip(value, kind.fields, strict=False)
            return [_known_part(item, field.type, on_unknown) for item, field in pairs]
        case list(), inspect.CollectionType():
            return list(_known_items(value, kind.item_type, on_unknown))
    return value


def _known_items(items: list[Any], kind: inspect.Type, on_unknown: OnUnknown) -> Iterator[Any]:
    for item in items:
        if _may_be(item, kind):
            yield _known_part(item, kind, on_unknown)
        else:
            on_unknown(str(item), item)


def _known_fields(value: Json, fields: Iterable[inspect.Field], on_unknown: OnUnknown) -> Json:
    types, known = {field.encode_name: field.type for field in fields}, {}
    for name, each in value.items():
        if name in types and _may_be(each, types[name]):
            known[name] = _known_part(each, types[name], on_unknown)
        else:
            on_unknown(name, each)
    return known


def _may_be(value: object, kind: inspect.Type) -> bool:
    """Return false for a value that is none of the choices which the type lists."""
    match kind:
        case inspect.UnionType():
            return any(_may_be(value, option) for option in kind.types)
        case inspect.LiteralType():
            return value in kind.values
        case inspect.EnumType():
            return value in [choice.value for choice in kind.cls]
        case inspect.NoneType():
            return value is None
    return True
