"""The metadata routes that shares, volumes, snapshots and servers have alike."""

from collections.abc import Callable

from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.call import Call
from skerry.http.microversions import Version
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Options, Routes

Metadata = dict[str, str]


def add_routes(
    routes: Routes,
    resource: str,
    kind: object,
    read: Callable[..., Metadata],
    write: Callable[..., Metadata],
    deleted_status: int = 200,
    kept: Callable[[Metadata], Metadata] = lambda _: {},
    since: Version | None = None,
) -> None:
    """Add the routes below `resource`, a path.

    `read` takes the call and the ids in the path, and `write` takes the wanted metadata after them.
    `kind` is the type that given metadata must have. `kept` picks what survives a replacement.
    """
    everything, one = f"{resource}/metadata", resource + "/metadata/{key}"
    versions = Options(since=since) if since else Options()

    @routes.get(everything, allow=READER, **versions)
    def index(call: Call[object], **path: str) -> Json:
        return {"metadata": read(call, *path.values())}

    @routes.post(everything, allow=MEMBER, **versions)
    def merge(call: Call[object], body: Json, **path: str) -> Json:
        given = bodies.convert(body, kind, "metadata")  # As elsewhere, a bad body comes before 404.
        return {"metadata": write(call, *path.values(), read(call, *path.values()) | given)}

    @routes.put(everything, allow=MEMBER, **versions)
    def replace(call: Call[object], body: Json, **path: str) -> Json:
        given = bodies.convert(body, kind, "metadata")
        wanted = kept(read(call, *path.values())) | given
        return {"metadata": write(call, *path.values(), wanted)}

    @routes.get(one, allow=READER, **versions)
    def show(call: Call[object], key: str, **path: str) -> Json:
        return {"meta": {key: require_key(read(call, *path.values()), key)}}

    @routes.put(one, allow=MEMBER, **versions)
    def put(call: Call[object], key: str, body: Json, **path: str) -> Json:
        if list(item := bodies.convert(body, kind, "meta")) != [key]:
            raise Invalid(f"'meta' must hold the one key that the URL names, '{key}'.")
        write(call, *path.values(), read(call, *path.values()) | item)
        return {"meta": item}

    @routes.delete(one, allow=MEMBER, **(versions | Options(status=deleted_status)))
    def delete(call: Call[object], key: str, **path: str) -> None:
        write(call, *path.values(), without(read(call, *path.values()), key))


def require_key(metadata: Metadata, key: str) -> str:
    if key not in metadata:
        raise NotFound(f"There is no metadata with the key '{key}'.")
    return metadata[key]


def without(metadata: Metadata, key: str) -> Metadata:
    require_key(metadata, key)
    return {name: value for name, value in metadata.items() if name != key}
