"""The metadata routes that shares, volumes, snapshots and servers have alike."""

from collections.abc import Callable
from typing import Any

from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.call import Call
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

Metadata = dict[str, str]


def add_routes(
    routes: Routes,
    resource: str,
    kind: object,
    read: Callable[[Call[Any], str], Metadata],
    write: Callable[[Call[Any], str, Metadata], Metadata],
    deleted_status: int = 200,
    kept: Callable[[Metadata], Metadata] = lambda _: {},
) -> None:
    """Add the routes below `resource`, a path whose one field is passed to `read` and `write`.

    `kind` is the type that given metadata must have. `kept` picks what survives a replacement.
    """
    everything, one = f"{resource}/metadata", resource + "/metadata/{key}"

    @routes.get(everything, allow=READER)
    def index(call: Call[object], **path: str) -> Json:
        return {"metadata": read(call, _id_in(path))}

    @routes.post(everything, allow=MEMBER)
    def merge(call: Call[object], body: Json, **path: str) -> Json:
        merged = read(call, _id_in(path)) | bodies.convert(body, kind, "metadata")
        return {"metadata": write(call, _id_in(path), merged)}

    @routes.put(everything, allow=MEMBER)
    def replace(call: Call[object], body: Json, **path: str) -> Json:
        wanted = kept(read(call, _id_in(path))) | bodies.convert(body, kind, "metadata")
        return {"metadata": write(call, _id_in(path), wanted)}

    @routes.get(one, allow=READER)
    def show(call: Call[object], key: str, **path: str) -> Json:
        return {"meta": {key: require_key(read(call, _id_in(path)), key)}}

    @routes.put(one, allow=MEMBER)
    def put(call: Call[object], key: str, body: Json, **path: str) -> Json:
        if list(item := bodies.convert(body, kind, "meta")) != [key]:
            raise Invalid(f"'meta' must hold the one key that the URL names, '{key}'.")
        write(call, _id_in(path), read(call, _id_in(path)) | item)
        return {"meta": item}

    @routes.delete(one, allow=MEMBER, status=deleted_status)
    def delete(call: Call[object], key: str, **path: str) -> None:
        write(call, _id_in(path), without(read(call, _id_in(path)), key))


def require_key(metadata: Metadata, key: str) -> str:
    if key not in metadata:
        raise NotFound(f"There is no metadata with the key '{key}'.")
    return metadata[key]


def without(metadata: Metadata, key: str) -> Metadata:
    require_key(metadata, key)
    return {name: value for name, value in metadata.items() if name != key}


def _id_in(path: dict[str, str]) -> str:
    (resource_id,) = path.values()
    return resource_id
