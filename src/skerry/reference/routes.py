"""The page of one service's routes."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import inspect

from skerry.http.filters import Versioned
from skerry.http.listing import Listing
from skerry.http.microversions import split_range
from skerry.http.routes import Api, Route
from skerry.reference import handlers, markdown, values
from skerry.reference.handlers import HandlerFacts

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
        ends = dict.fromkeys(map(str, (api.versions.lowest, api.versions.highest)))
        opening += f", at version {' to '.join(ends)}"
    blocks = [f"{opening}. [API coverage](../api.md#reading-the-reference) explains the tables."]
    for name, routes in sorted(collections.items()):
        blocks += [f"## {name or 'discovery'}", *_collection(routes, "" if name else api.prefix)]
    if api.versions:
        history = ((str(version), change) for version, change in api.versions.history.items())
        blocks += ["## Version history", markdown.table(("Version", "Change"), history)]
    return markdown.page(title, *blocks)


def _collection(routes: Sequence[Route], prefix: str) -> Iterator[str]:
    """Yield the tables of one collection. With a prefix, paths are given whole."""
    rows, lists, structs = [], dict[str, None](), dict[type, inspect.StructType]()
    for route in sorted(routes, key=_place):
        facts = handlers.read(route.handler)
        parts = _parts(route, facts)
        path = prefix + route.base + route.path if prefix else route.path
        request = f"`{route.method} {path}`" + (f" `{route.action}`" if route.action else "")
        rest = _statuses(route, facts), _query(facts), _body(route, parts)
        rows.append((request, values.describe_range(route.versions), route.allow.value, *rest))
        lists |= dict.fromkeys(map(_filters, facts.listings))
        structs |= {each.cls: each for kind in parts.values() for each in values.structs_in(kind)}
    yield markdown.table(_HEADINGS, rows)
    yield from lists
    objects = dict.fromkeys(tuple(_fields(each)) for each in structs.values())
    fields = (row for each in objects for row in each)
    yield markdown.table(("Object", "Field", "Type", "Default"), fields)


def _place(route: Route) -> tuple[object, ...]:
    return route.base, route.path, _METHODS.index(route.method), route.action or ""


def _statuses(route: Route, facts: HandlerFacts) -> str:
    if facts.refuses:
        return "refused"
    return ", ".join(map(str, sorted({route.status, *facts.statuses})))


def _query(facts: HandlerFacts) -> str:
    lists = dict.fromkeys(f"*{each.table.noun} list*" for each in facts.listings)
    parameters = (values.with_range(*each) for each in sorted(facts.parameters.items()))
    return ", ".join([*lists, *parameters])


def _filters(listing: Listing[Any]) -> str:
    both = ["id", *listing.columns, *listing.aliases]
    groups: dict[str, list[str]] = {"filters and sorts by": both, "filters by": []}
    for name, each in listing.filters.items():
        if isinstance(each, Versioned):
            groups.setdefault(f"{values.describe_range(each.versions)} by", []).append(name)
        elif name not in both:
            groups["filters by"].append(name)
    groups |= {
        "for an administrator by": list(listing.admin_filters),
        "also sorts by": list(listing.sort_aliases),
    }
    said = "; ".join(f"{how} {markdown.names(keys)}" for how, keys in groups.items() if keys)
    return f"The *{listing.table.noun} list* {said}. Its default order is `{listing.order}`."


def _parts(route: Route, facts: HandlerFacts) -> dict[str | None, inspect.Type]:
    """Return the body's types by their keys. None is the key of the whole."""
    if route.body_type is None:
        return {}
    parts: dict[str | None, Any] = {}
    for key, kind in facts.parts.items():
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
        key = values.with_range(field.encode_name, split_range(field.type)[1])
        yield name, key, values.describe_field(field), values.default(field)
        name = ""
