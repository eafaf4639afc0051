from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.share import hints, shares
from skerry.share.api.common import ShareCall
from skerry.share.api.shares import SHARE
from skerry.share.shares import Metadata

routes = Routes("/v2")

_ALL, _ONE = f"{SHARE}/metadata", SHARE + "/metadata/{key}"


@routes.get(_ALL, allow=READER)
def index(call: ShareCall, share_id: str) -> Json:
    return {"metadata": shares.get(call, share_id).metadata}


@routes.post(_ALL, allow=MEMBER, envelope="metadata")
def merge(call: ShareCall, share_id: str, body: Metadata) -> Json:
    share = shares.get_own(call, share_id)
    return {"metadata": shares.set_metadata(call, share, share.metadata | body)}


@routes.put(_ALL, allow=MEMBER, envelope="metadata")
def replace(call: ShareCall, share_id: str, body: Metadata) -> Json:
    share = shares.get_own(call, share_id)
    return {"metadata": shares.set_metadata(call, share, hints.stored(share.metadata) | body)}


@routes.get(_ONE, allow=READER)
def show(call: ShareCall, share_id: str, key: str) -> Json:
    return {"meta": {key: require_key(shares.get(call, share_id).metadata, key)}}


@routes.put(_ONE, allow=MEMBER, envelope="meta")
def put(call: ShareCall, share_id: str, key: str, body: Metadata) -> Json:
    if list(body) != [key]:
        raise Invalid(f"'meta' must hold the one key that the URL names, '{key}'.")
    merge(call, share_id, body)
    return {"meta": body}


@routes.delete(_ONE, allow=MEMBER)
def delete(call: ShareCall, share_id: str, key: str) -> None:
    share = shares.get_own(call, share_id)
    shares.set_metadata(call, share, without(share.metadata, key))


def require_key(metadata: dict[str, str], key: str) -> str:
    if key not in metadata:
        raise NotFound(f"There is no metadata with the key '{key}'.")
    return metadata[key]


def without(metadata: dict[str, str], key: str) -> dict[str, str]:
    require_key(metadata, key)
    return {name: value for name, value in metadata.items() if name != key}
