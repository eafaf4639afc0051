"""The metadata of shares, snapshots, replicas, export locations and subnets, and its routes."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

from msgspec import Meta

from skerry.core.context import Caller
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Name
from skerry.core.table import Table
from skerry.http import bodies, metadata_routes
from skerry.http.microversions import Version
from skerry.http.policy import MEMBER
from skerry.http.routes import Options, Routes
from skerry.share.api_common import ShareCall

MAX_METADATA = 128

Metadata = Annotated[
    dict[Name, Annotated[str, Meta(min_length=1, max_length=1023)]], Meta(max_length=MAX_METADATA)
]


def add_metadata_routes(
    routes: Routes,
    path: str,
    read: Callable[..., Metadata],
    write: Callable[..., object],
    *,
    since: Version | None = None,
    admin_keys: Collection[str] = (),
) -> None:
    """Serve the metadata of the resource at `path`.

    `read` takes the call and the ids in the path, and `write` takes the wanted metadata after them.
    Only an administrator may change `admin_keys`, and they survive a replacement.
    """

    def checked_write(call: ShareCall, *arguments: Any) -> Metadata:
        *ids, wanted = arguments
        require_may_change(call.caller, admin_keys, read(call, *ids), wanted)
        if len(wanted.keys() - admin_keys) > MAX_METADATA:
            raise Invalid(f"There can be at most {MAX_METADATA} items of metadata.")
        write(call, *ids, wanted)
        return dict(wanted)

    def kept(stored: Metadata) -> Metadata:
        return _only(stored, admin_keys)

    metadata_routes.add_routes(routes, path, Metadata, read, checked_write, kept=kept, since=since)

    versions = Options(since=since) if since else Options()

    @routes.post(path + "/metadata/{key}", allow=MEMBER, **versions)
    def set_item(call: ShareCall, key: str, body: Json, **ids: str) -> Json:
        if list(item := bodies.convert(body, Metadata, "metadata")) != [key]:
            raise Invalid(f"'metadata' must hold the one key that the URL names, '{key}'.")
        checked_write(call, *ids.values(), read(call, *ids.values()) | item)
        return {"metadata": item}


def metadata_column(
    table: Table[Any], find: Callable[..., Any]
) -> tuple[Callable[..., Metadata], Callable[..., object]]:
    """Return `read` and `write` for the row that `find` gives from a call and a path's ids."""

    def write(call: ShareCall, *arguments: Any) -> None:
        *ids, wanted = arguments
        table.update(call.tx, find(call, *ids), metadata=wanted)

    return lambda call, *ids: find(call, *ids).metadata, write


def require_may_change(
    caller: Caller, admin_keys: Collection[str], old: Mapping[str, str], new: Mapping[str, str]
) -> None:
    for key in sorted(admin_keys):
        if old.get(key) != new.get(key):
            caller.require_admin(f"change the metadata '{key}'")


def _only(metadata: Mapping[str, str], keys: Collection[str]) -> dict[str, str]:
    return {key: value for key, value in metadata.items() if key in keys}
