"""The route of /os-server-external-events.

Skerry's services share one database and send no events. One that comes from outside has Skerry
apply the rows again, or is answered as failed if nothing here could follow from it.
"""

from functools import partial
from http import HTTPStatus
from typing import Annotated, Literal

from msgspec import Meta, to_builtins

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.guests.volume_consumer import GuestConsumer
from skerry.compute.service import network_context
from skerry.compute.tables import SERVERS
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.http.call import Reply
from skerry.http.policy import SERVICE
from skerry.http.routes import Routes
from skerry.network import sync
from skerry.volume.attachments.lookup import attached_volumes

routes = Routes("/v2.1")

_FIRST_VERSIONS = {
    "volume-extended": mv.ACTION_EVENTS,
    "power-update": mv.POWER_UPDATE_EVENT,
    "accelerator-request-bound": mv.ACCELERATOR_EVENT,
    "volume-reimaged": mv.REBUILD_VOLUME_BACKED,
}


class Event(Body, omit_defaults=True):
    server_uuid: str
    name: Literal[
        "network-changed",
        "network-vif-plugged",
        "network-vif-unplugged",
        "network-vif-deleted",
        "volume-extended",
        "volume-reimaged",
        "power-update",
        "accelerator-request-bound",
    ]
    status: Literal["failed", "completed", "in-progress"] = "completed"
    tag: Text | None = None


Events = Annotated[list[Event], Meta(min_length=1, max_length=500)]


@routes.post("/os-server-external-events", allow=SERVICE, envelope="events")
def create(call: ComputeCall, body: Events) -> Reply:
    codes = [_deliver(call, event) for event in body]
    views = [
        to_builtins(event) | {"code": code, "status": "completed" if code == 200 else "failed"}
        for event, code in zip(body, codes, strict=True)
    ]
    return Reply({"events": views}, 200 if set(codes) == {200} else 207)


def _deliver(call: ComputeCall, event: Event) -> int:
    """Act on an event, and return its code."""
    if not call.at_least(needed := _FIRST_VERSIONS.get(event.name, mv.BASE)):
        raise Invalid(f"The event {event.name} needs API version {needed}.")
    if (server := SERVERS.find(call.tx, event.server_uuid)) is None:
        return HTTPStatus.NOT_FOUND
    if server.host and event.name.startswith("network-"):
        sync.after_commit(network_context(call))
        return HTTPStatus.OK
    if server.host and event.name == "volume-extended":
        for _, volume in attached_volumes(call.tx, server.id):
            if volume.id == event.tag:
                notice = GuestConsumer(call.service).volume_extended
                call.tx.follow_ups.append(partial(notice, server.id, volume.id, volume.size))
                return HTTPStatus.OK
        return HTTPStatus.BAD_REQUEST
    return HTTPStatus.UNPROCESSABLE_ENTITY
