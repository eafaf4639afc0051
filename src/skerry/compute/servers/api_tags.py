"""The routes of a server's tags."""

from urllib.parse import quote

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.servers.tags import Tags, require_tag, set_server_tags
from skerry.compute.tables import SERVERS
from skerry.core.fields import Json
from skerry.http import bodies
from skerry.http.call import Reply
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_TAGS, _TAG = f"{SERVER}/tags", SERVER + "/tags/{tag}"


@routes.get(_TAGS, since=mv.SERVER_TAGS, allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    return {"tags": call.owned(SERVERS, server_id).tags}


@routes.put(_TAGS, since=mv.SERVER_TAGS, allow=MEMBER, envelope="tags")
def replace(call: ComputeCall, server_id: str, body: Tags) -> Json:
    return {"tags": set_server_tags(call, call.owned(SERVERS, server_id), body)}


@routes.delete(_TAGS, since=mv.SERVER_TAGS, allow=MEMBER, status=204)
def clear(call: ComputeCall, server_id: str) -> None:
    set_server_tags(call, call.owned(SERVERS, server_id), [])


@routes.get(_TAG, since=mv.SERVER_TAGS, allow=READER, status=204)
def check(call: ComputeCall, server_id: str, tag: str) -> None:
    require_tag(call.owned(SERVERS, server_id), tag)


@routes.put(_TAG, since=mv.SERVER_TAGS, allow=MEMBER, status=201)
def add(call: ComputeCall, server_id: str, tag: str) -> Reply:
    server = call.owned(SERVERS, server_id)
    if tag in server.tags:
        return Reply(status=204)
    set_server_tags(call, server, _checked([*server.tags, tag]))
    path = f"/servers/{server.id}/tags/{quote(tag)}"
    return Reply(headers={"Location": call.root + call.base + path})


@routes.delete(_TAG, since=mv.SERVER_TAGS, allow=MEMBER, status=204)
def delete(call: ComputeCall, server_id: str, tag: str) -> None:
    require_tag(server := call.owned(SERVERS, server_id), tag)
    set_server_tags(call, server, set(server.tags) - {tag})


def _checked(tags: list[str]) -> list[str]:
    return list(bodies.convert({"tags": tags}, Tags, "tags"))
