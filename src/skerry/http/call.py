"""The request as a handler sees it, and the replies that a handler may return."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar, Unpack
from urllib.parse import urlencode

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import MAX_INTEGER, Json, boolean
from skerry.core.table import Condition, Owned, Table
from skerry.http.in_process import Window
from skerry.http.microversions import LATEST, UNVERSIONED, RangeOptions, Version, VersionRange

S = TypeVar("S", covariant=True)
R = TypeVar("R", bound=Owned)
T = TypeVar("T")

# Clients send these to every list, and one that has no use for them is none the wider.
_NOT_FILTERS = {
    *("all_tenants", "all_projects", "fields", "limit", "with_count"),
    *("sort", "sort_key", "sort_dir"),
}


@dataclass(frozen=True)
class Query:
    values: Mapping[str, list[str]]
    version: Version
    understood: set[str] = field(default_factory=set)  # The names that a handler has asked for.

    def every(self, name: str) -> list[str]:
        """Return all the values of a parameter that may be repeated."""
        self.understood.add(name)
        return self.values.get(name, [])

    def whole(self) -> Mapping[str, list[str]]:
        """Return all parameters, to a handler that gives any name a meaning."""
        self.understood.update(self.values)
        return self.values

    def text(self, name: str, **versions: Unpack[RangeOptions]) -> str | None:
        """Return a parameter's last value. With `since` or `until`, it exists only then."""
        if not (values := self.every(name)):
            return None
        return (
            values[-1] if VersionRange(**versions).accepts(self.version, name, values[-1]) else None
        )

    def flag(self, name: str, **versions: Unpack[RangeOptions]) -> bool:
        """Read a boolean parameter. One that has no value counts as true."""
        return (value := self.text(name, **versions)) is not None and boolean(value or "true", name)

    def number(self, name: str, highest: int = MAX_INTEGER) -> int | None:
        return None if (value := self.text(name)) is None else whole_number(value, name, highest)

    def matching(self, views: Iterable[Json], *keys: str) -> list[Json]:
        """Return the views that match those of these parameters that were given."""
        wanted = {key: text for key in keys if (text := self.text(key)) is not None}
        return [view for view in views if all(view[key] == wanted[key] for key in wanted)]

    def ignored(self) -> list[str]:
        """Return the filters that have had no effect so far."""
        unread = self.values.keys() - self.understood - _NOT_FILTERS
        return sorted(name for name in unread if any(self.values[name]))

    def refuse_ignored(self) -> None:
        """Clients delete what a list gives them, so it must not be wider than they have asked."""
        if names := self.ignored():
            raise Invalid(f"This list cannot be filtered by '{names[0]}'.")


def whole_number(text: str, name: str, highest: int = MAX_INTEGER) -> int:
    text = text.strip()
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= highest):
        raise Invalid(f"'{name}' must be an integer from 0 to {highest}, not '{text}'.")
    return int(text)


class Named(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str | None: ...


@dataclass(frozen=True)
class Call(Context[S]):
    version: Version
    query: Query
    header: Callable[[str], str | None]
    origin: str  # "http://127.0.0.1:5000", as the client wrote it.
    prefix: str  # "/volume".
    base: str  # "/v3".
    path: str  # All that follows the prefix.
    peer: str  # The client's address.
    # Delays the reply by so many seconds, without holding a thread.
    hold_reply: Callable[[float], None]
    method: str
    window: Window | None = None

    @property
    def root(self) -> str:
        return self.origin + self.prefix

    def path_after(self, marker: str | None) -> str:
        """Return the path and the query of the page after the row `marker`, or of the first."""
        kept = {key: x for key, x in self.query.values.items() if key not in ("offset", "marker")}
        query = urlencode(kept | ({"marker": [marker]} if marker else {}), doseq=True)
        return f"{self.path}?{query}" if query else self.path

    def at_least(self, version: Version) -> bool:
        """Choose between two behaviours. For a field or a parameter, declare `since` instead."""
        return self.version >= version

    def versioned(
        self, *, since: Version = UNVERSIONED, until: Version = LATEST, **fields: object
    ) -> Json:
        """Return these fields of a view if the request's microversion has them."""
        return fields if since <= self.version < until else {}

    def for_admin(self, fields: Json) -> Json:
        return fields if self.caller.is_admin else {}

    def secret(self, value: T) -> T | None:
        """Return a secret such as a password to a member, and None to a reader."""
        return value if "member" in self.caller.roles else None

    def scope(self, table: Table[R]) -> Condition:
        """Return a condition for the caller's rows, or for all rows with `all_tenants`."""
        return self.caller.scope(table, all_projects=self.query.flag("all_tenants"))

    def summary(self, collection: str, record: Named) -> Json:
        return {"id": record.id, "name": record.name, "links": self.links(collection, record.id)}

    def links(self, collection: str, record_id: str) -> list[Json]:
        root = self.root
        return [
            {"rel": "self", "href": f"{root}{self.base}/{collection}/{record_id}"},
            {"rel": "bookmark", "href": f"{root}/{collection}/{record_id}"},
        ]


class Download(NamedTuple):
    chunks: Iterator[bytes]  # They are read on a thread, as the client takes them.
    size: int


@dataclass(frozen=True)
class Reply:
    """A reply that needs more than the route's status and a JSON body."""

    body: Json | None = None
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    download: Download | None = None
    data: bytes | None = None  # Of the type that `headers` name.


class Receiver(Protocol):
    """Takes a body as it arrives. Exactly one of `finish` and `abort` succeeds."""

    def write(self, chunk: bytes) -> None: ...

    def finish(self) -> None: ...

    def abort(self) -> None: ...
