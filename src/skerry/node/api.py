"""All the APIs as one application, with Skerry's own under /skerry/v1."""

from functools import partial

import msgspec

from skerry.compute.api import API as COMPUTE
from skerry.compute.consoles import proxy as console_proxy
from skerry.compute.instance_actions.api import index_shutdowns
from skerry.core import events
from skerry.core.errors import Invalid
from skerry.core.faults import Fault
from skerry.core.fields import Json
from skerry.core.messages import MESSAGES, outstanding
from skerry.http.app import Application
from skerry.http.call import Call
from skerry.http.error_formats import ErrorFormat, keystone_error
from skerry.http.listing import MAX_PAGE
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Api, Routes
from skerry.http.times import to_microsecond
from skerry.identity.api import API as IDENTITY
from skerry.identity.tokens.lookup import authenticate
from skerry.image.api import API as IMAGE
from skerry.network.api import API as NETWORK
from skerry.node import api_backups, api_nodes, api_schedules, explanations, health, metrics, status
from skerry.node.cloud import Cloud
from skerry.node.drain import api as drain
from skerry.node.usage import api as usage
from skerry.share.api import API as SHARE
from skerry.share.replicas.lookup import get_replica
from skerry.share.servers.lookup import get_server
from skerry.share.servers.survey import survey_server
from skerry.share.tables import REPLICAS
from skerry.storage.api import messages
from skerry.volume.api import API as VOLUME
from skerry.volume.volumes import views as volume_views

routes = Routes("/v1")


@routes.get("/faults", allow=ADMIN)
def index_faults(call: Call[Cloud]) -> Json:
    return {"faults": msgspec.to_builtins(call.service.backends.faults.pending())}


@routes.post("/faults", allow=ADMIN, status=201)
def add_fault(call: Call[Cloud], body: Fault) -> Json:
    call.service.backends.faults.add(body)
    return {"fault": msgspec.to_builtins(body)}


@routes.delete("/faults", allow=ADMIN, status=204)
def clear_faults(call: Call[Cloud]) -> None:
    call.service.backends.faults.clear()


@routes.get("/events", allow=READER)
def index_events(call: Call[Cloud]) -> Json:
    everyone = call.caller.is_admin and call.query.flag("all_tenants")
    whose = {} if everyone else {"project_id": call.caller.project_id}
    limit = min(call.query.number("limit") or MAX_PAGE, MAX_PAGE)
    where = [events.IS_NOTABLE] if call.query.flag("notable") else []
    if (last := call.query.number("before", 2**63 - 1)) is not None:
        where.append(events.before(last))
    if call.query.flag("newest_first"):
        found = events.latest(call.tx, limit, *where, **whose)
    else:
        cursor = call.query.number("after", 2**63 - 1) or 0
        found = events.after(call.tx, cursor, limit, *where, **whose)
    return {"events": [each | {"created_at": to_microsecond(each["created_at"])} for each in found]}


@routes.get("/messages", allow=READER)
def index_messages(call: Call[Cloud]) -> Json:
    """List the user messages of every service, also of those whose own API has none."""
    resource_id = call.query.text("outstanding_for")
    narrowed = [outstanding(call.tx, resource_id)] if resource_id else []
    page = messages.LISTING.page(call, call.scope(MESSAGES), narrowed=narrowed)
    views = [
        messages.view(each) | {"related_id": each.related_id, "is_warning": each.is_warning}
        for each in page.rows
    ]
    return page.reply(call, "messages", views)


@routes.get("/status", allow=READER)
def show_status(call: Call[Cloud]) -> Json:
    return {"status": status.look(call)}


@routes.get("/explain/{resource_id}", allow=READER)
def explain(call: Call[Cloud], resource_id: str) -> Json:
    return {"explanation": explanations.of_resource(call, resource_id)}


@routes.post("/explain", allow=MEMBER)
def explain_request(call: Call[Cloud], body: Json) -> Json:
    return {"explanation": explanations.of_request(call, body)}


@routes.get("/share-replicas/{replica_id}", allow=READER)
def show_replica(call: Call[Cloud], replica_id: str) -> Json:
    """Show the figures that Manila's view of a replica lacks. An active replica has none."""
    secondary = get_replica(call.on(call.service.shares), replica_id).replica
    synced_at = secondary.synced_at if secondary else None
    lag = synced_at and round((call.tx.now - synced_at).total_seconds(), 3)
    return {"share_replica": {"id": replica_id, "synced_at": synced_at, "lag_seconds": lag}}


@routes.get("/share-servers/{server_id}/instances", allow=ADMIN)
def index_other_instances(call: Call[Cloud], server_id: str) -> Json:
    """List what a share server holds of shares that are active elsewhere."""
    server = get_server(call.on(call.service.shares), server_id)
    views = [
        {"id": x.id, "share_id": x.share_id, "status": x.status, "is_replica": not x.migration}
        for x in REPLICAS.all(call.tx, share_server_id=server.id)
    ]
    return {"instances": views}


@routes.get("/survey", allow=ADMIN)
def survey_share_server(call: Call[Cloud]) -> Json:
    if not (identifier := call.query.text("identifier")):
        raise Invalid("A survey needs the share server's 'identifier'.")
    ctx = call.on(call.service.shares)
    return {"survey": msgspec.to_builtins(survey_server(ctx, identifier, call.query.text("host")))}


@routes.get("/volumes/{volume_id}", allow=READER)
def show_volume(call: Call[Cloud], volume_id: str) -> Json:
    """Show the facts that Cinder's view of a volume has no field for."""
    return {"volume": volume_views.extras(call, volume_id)}


routes.get("/servers/{server_id}/shutdowns", allow=READER)(index_shutdowns)

SKERRY = Api(
    "/skerry",
    ErrorFormat(keystone_error),
    [
        routes,
        api_schedules.routes,
        api_backups.routes,
        api_nodes.routes,
        drain.routes,
        usage.routes,
    ],
)


def apis(cloud: Cloud) -> dict[Api, object]:
    return {
        IDENTITY: cloud.identity,
        IMAGE: cloud.images,
        NETWORK: cloud.network,
        VOLUME: cloud.volumes,
        SHARE: cloud.shares,
        COMPUTE: cloud.compute,
        SKERRY: cloud,
    }


def application(cloud: Cloud) -> Application:
    figures = metrics.Metrics(cloud)
    public_url = cloud.settings.public_origin
    return Application(
        cloud.db,
        partial(authenticate, cloud.identity),
        apis(cloud) | {metrics.API: figures},
        figures.count_request,
        public_url,
        {
            console_proxy.PREFIX: console_proxy.ConsoleProxy(cloud.compute, public_url),
            health.PATH: health.Health(cloud),
        },
        cloud.settings.work,
    )
