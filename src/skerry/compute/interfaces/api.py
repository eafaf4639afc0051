"""The routes of a server's /os-interface."""

from msgspec import field

from skerry.compute.api_common import SERVER, Body, ComputeCall
from skerry.compute.interfaces.attach import NewInterface, attach_interface
from skerry.compute.interfaces.detach import detach_interface
from skerry.compute.interfaces.lookup import get_port
from skerry.compute.interfaces.views import interface_views
from skerry.compute.tables import SERVERS
from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.ports import bindings

routes = Routes("/v2.1")

_ALL, _ONE = f"{SERVER}/os-interface", SERVER + "/os-interface/{port_id}"


class AttachRequest(Body):
    """The whole body of the request, which may be empty."""

    interface: NewInterface = field(name="interfaceAttachment", default_factory=NewInterface)


@routes.get(_ALL, allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    ports = bindings.ports_of(call.tx, call.owned(SERVERS, server_id).id)
    return {"interfaceAttachments": interface_views(call, ports)}


@routes.post(_ALL, allow=MEMBER)
def attach(call: ComputeCall, server_id: str, body: AttachRequest) -> Json:
    port = attach_interface(call, server_id, body.interface)
    return {"interfaceAttachment": interface_views(call, [port])[0]}


@routes.get(_ONE, allow=READER)
def show(call: ComputeCall, server_id: str, port_id: str) -> Json:
    port = get_port(call, call.owned(SERVERS, server_id), port_id)
    return {"interfaceAttachment": interface_views(call, [port])[0]}


@routes.delete(_ONE, allow=MEMBER, status=202)
def detach(call: ComputeCall, server_id: str, port_id: str) -> None:
    detach_interface(call, server_id, port_id)
