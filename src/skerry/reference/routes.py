"""The page of one service's routes."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import inspect

from skerry.http.listing import Listing
from skerry.http.routes import Api, Route
from skerry.reference import handlers, markdown, values
from skerry.reference.handlers import Habits

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_HEADINGS = ("Request", "Versions", "Who", "Status", "Query", "Body")


def page(title: str, api: Api) -> str:
    base = max((route.base for route in api.routes), key=len)
    collections: dict[str, list[Route]] = {}
    for route in api.routes:
        name = route.path.strip("/").partition("/")[0] if route.base == base else ""
        collections.setdefault(name.removeprefix("os-"), []).append(route)
    opening = f"Paths are under `{api.prefix}{base}`"
    if api.versions:
        ends = dict.fromkeys((api.versions.lowest, api.versions.highest))
        opening += f", at version {' to '.join(ends)}"
    blocks = [f"{opening}. [API coverage](../api.md#reading-the-reference) explains the tables."]
    for name, routes in sorted(collections.items()):
        blocks += [f"## {name or 'discovery'}", *_collection(routes, "" if name else api.prefix)]
    return markdown.page(title, *blocks)


def _collection(routes: Sequence[Route], prefix: str) -> Iterator[str]:
    """With a prefix, paths are given whole."""
    rows, lists, structs = [], dict[str, None](), dict[type, inspect.StructType]()
    for route in sorted(routes, key=_place):
        habits = handlers.read(route.handler)
        parts = _parts(route, habits)
        path = prefix + route.base + route.path if prefix else route.path
        request = f"`{route.method} {path}`" + (f" `{route.action}`" if route.action else "")
        rest = _statuses(route, habits), _query(habits), _body(route, parts)
        rows.append((request, _versions(route), route.allow.value, *rest))
        lists |= dict.fromkeys(map(_filters, habits.listings))
        structs |= {each.cls: each for kind in parts.values() for each in values.structs_in(kind)}
    yield markdown.table(_HEADINGS, rows)
    yield from lists
    objects = dict.fromkeys(tuple(_fields(each)) for each in structs.values())
    fields = (row for each in objects for row in each)
    yield markdown.table(("Object", "Field", "Type", "Default"), fields)


def _place(route: Route) -> tuple[object, ...]:
    return route.base, route.path, _METHODS.index(route.method), route.action or ""


def _versions(route: Route) -> str:
    ends = {"from": route.since, "before": route.before}
    return ", ".join(f"{word} {version}" for word, version in ends.items() if version)


def _statuses(route: Route, habits: Habits) -> str:
    if habits.refuses:
        return "refused"
    return ", ".join(map(str, sorted({route.status, *habits.statuses})))


def _query(habits: Habits) -> str:
    lists = dict.fromkeys(f"*{each.table.noun} list*" for each in habits.listings)
    return ", ".join(filter(None, [*lists, markdown.names(sorted(habits.parameters))]))


def _filters(listing: Listing[Any]) -> str:
    both = ["id", *listing.columns.split(), *listing.aliases]
    groups = {
        "filters and sorts by": both,
        "filters by": [name for name in listing.filters if name not in both],
        **{f"from {version} by": list(added) for version, added in listing.later_filters.items()},
        "for an administrator by": list(listing.admin_filters),
        "also sorts by": list(listing.sort_aliases),
    }
    said = "; ".join(f"{how} {markdown.names(keys)}" for how, keys in groups.items() if keys)
    return f"The *{listing.table.noun} list* {said}. Its default order is `{listing.order}`."


def _parts(route: Route, habits: Habits) -> dict[str | None, inspect.Type]:
    """Return the body's types by their keys. None is the key of the whole."""
    if route.body_type is None:
        return {}
    parts: dict[str | None, Any] = {}
    for key, kind in habits.parts.items():
        parts.setdefault(key or route.envelope, kind)  # A later one is for the keys left over.
    parts = parts or {route.envelope: route.body_type}
    return {key: inspect.type_info(kind) for key, kind in parts.items()}


def _body(route: Route, parts: dict[str | None, inspect.Type]) -> str:
    if route.upload:
        return "bytes"
    said = [
        values.describe(kind)
        if key in (None, route.action)
        else f"`{key}`: {values.describe(kind)}"
        for key, kind in parts.items()
    ]
    return "; ".join(said) + (f", or a list as `{route.envelope}s`" if route.bulk else "")


def _fields(struct: inspect.StructType) -> Iterator[tuple[str, ...]]:
    name = f"*{values.name_of(struct)}*"
    if not struct.fields:
        yield name, "none", "", ""
    for field in struct.fields:
        yield name, f"`{field.encode_name}`", values.describe_field(field), values.default(field)
        name = ""
