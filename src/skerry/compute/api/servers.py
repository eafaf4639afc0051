import sqlalchemy as sa
from msgspec import Struct

from skerry.compute import servers
from skerry.compute.api import server_views
from skerry.compute.api.server_views import STATUSES, ComputeCall
from skerry.compute.tables import SERVERS
from skerry.core.fields import Json, boolean
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.call import Reply
from skerry.http.listing import Listing
from skerry.http.routes import MEMBER, READER, Routes

routes = Routes("/v2.1")

_SERVER = "/servers/{server_id}"


class ConsoleRequest(Struct):
    length: int | None = None


def _has_status(text: str) -> Condition:
    state = sa.case(
        (SERVERS.c.operation_id.is_(None), SERVERS.c.status), else_=SERVERS.c.interrupted_state
    )
    return state.in_([name for name, status in STATUSES.items() if status == text.upper()])


def _has_name(pattern: str) -> Condition:
    """Nova takes a regular expression. Only its anchors are honoured, so none can run away."""
    name, text = SERVERS.c.name, pattern.removeprefix("^").removesuffix("$")
    if pattern.startswith("^"):
        return name == text if pattern.endswith("$") else name.istartswith(text, autoescape=True)
    return (
        name.iendswith(text, autoescape=True)
        if pattern.endswith("$")
        else filters.contains(name)(text)
    )


_LISTING = Listing(
    SERVERS,
    "user_id project_id launched_at",
    filters={
        "name": _has_name,
        "status": _has_status,
        "changes-since": filters.at_least(SERVERS.c.updated_at),
        "deleted": lambda text: sa.literal(not boolean(text, "deleted")),  # None is kept.
    },
    aliases={
        "uuid": "id",
        "display_name": "name",
        "flavor": "flavor_id",
        "image": "image_id",
        "availability_zone": "zone",
        "tenant_id": "project_id",
    },
    admin_filters={"host": filters.equals(SERVERS.c.host)},
)


@routes.get("/servers", allow=READER)
def index(call: ComputeCall) -> Json:
    page = _LISTING.page(call, call.scope(SERVERS))
    return page.reply(call, "servers", [call.summary("servers", server) for server in page.rows])


@routes.get("/servers/detail", allow=READER)
def index_in_detail(call: ComputeCall) -> Json:
    page = _LISTING.page(call, call.scope(SERVERS))
    return page.reply(call, "servers", server_views.details(call, page.rows))


@routes.post("/servers", allow=MEMBER, status=202, envelope="server")
def create(call: ComputeCall, body: servers.NewServer) -> Reply:
    server = servers.create(call, body)
    links = call.links("servers", server.id)
    view = {"id": server.id, "links": links, "OS-DCF:diskConfig": "MANUAL", "security_groups": []}
    return Reply({"server": view}, headers={"Location": links[0]["href"]})


@routes.get(_SERVER, allow=READER)
def show(call: ComputeCall, server_id: str) -> Json:
    return {"server": server_views.details(call, [call.owned(SERVERS, server_id)])[0]}


@routes.delete(_SERVER, allow=MEMBER, status=204)
def delete(call: ComputeCall, server_id: str) -> None:
    servers.delete(call, server_id)


@routes.action(_SERVER, "os-stop", allow=MEMBER)
def stop(call: ComputeCall, server_id: str) -> None:
    servers.stop(call, server_id)


@routes.action(_SERVER, "os-start", allow=MEMBER)
def start(call: ComputeCall, server_id: str) -> None:
    servers.start(call, server_id)


@routes.action(_SERVER, "os-getConsoleOutput", allow=MEMBER, status=200)
def console_output(call: ComputeCall, server_id: str, body: ConsoleRequest | None) -> Json:
    return {"output": servers.console_output(call, server_id, body.length if body else None)}
