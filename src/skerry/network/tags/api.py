"""The routes of tags, which are the same under each kind of resource."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json, Name
from skerry.core.table import Table
from skerry.http import bodies
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network import ownership, tables
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.ownership import MAX_TAGS, Tags

routes = Routes("/v2.0")


class TagList(Struct, forbid_unknown_fields=True):
    tags: Tags


def _serve(collection: str, field: str, table: Table[Any]) -> None:
    """`field` is the name that the resource's other routes give its id."""
    path = f"/{collection}/{{{field}}}/tags"

    def tags_of(call: NetworkCall, ids: dict[str, str]) -> list[str]:
        return list(ownership.look_up(call.tx, call.caller, table, ids[field]).tags)

    def store(call: NetworkCall, ids: dict[str, str], tags: Iterable[str]) -> Json:
        record = ownership.get_own(call, table, if_match(call, table, ids[field]))
        if len(wanted := sorted(set(tags))) > MAX_TAGS:
            raise Invalid(f"A {table.noun} may have at most {MAX_TAGS} tags.")
        if wanted != record.tags:
            ownership.change(call.tx, table, record, tags=wanted)
        return {"tags": wanted}

    @routes.get(path, allow=READER)
    def index(call: NetworkCall, **ids: str) -> Json:
        return {"tags": tags_of(call, ids)}

    @routes.put(path, allow=MEMBER)
    def replace(call: NetworkCall, body: TagList, **ids: str) -> Json:
        return store(call, ids, body.tags)

    @routes.post(path, allow=MEMBER)
    def add_several(call: NetworkCall, body: TagList, **ids: str) -> Json:
        return store(call, ids, [*tags_of(call, ids), *body.tags])

    @routes.delete(path, allow=MEMBER, status=204)
    def clear(call: NetworkCall, **ids: str) -> None:
        store(call, ids, [])

    @routes.get(path + "/{tag}", allow=READER, status=204)
    def check(call: NetworkCall, tag: str, **ids: str) -> None:
        if tag not in tags_of(call, ids):
            raise NotFound(f"Tag {tag} could not be found.").named("TagNotFound")

    @routes.put(path + "/{tag}", allow=MEMBER, status=201)
    def add(call: NetworkCall, tag: str, **ids: str) -> None:
        store(call, ids, [*tags_of(call, ids), bodies.convert({"tag": tag}, Name, "tag")])

    @routes.delete(path + "/{tag}", allow=MEMBER, status=204)
    def remove(call: NetworkCall, tag: str, **ids: str) -> None:
        check(call, tag, **ids)
        store(call, ids, set(tags_of(call, ids)) - {tag})


_serve("networks", "network_id", tables.NETWORKS)
_serve("subnets", "subnet_id", tables.SUBNETS)
_serve("ports", "port_id", tables.PORTS)
_serve("routers", "router_id", tables.ROUTERS)
_serve("floatingips", "floating_id", tables.FLOATING_IPS)
_serve("security-groups", "group_id", tables.SECURITY_GROUPS)
_serve("subnetpools", "subnetpool_id", tables.SUBNET_POOLS)
