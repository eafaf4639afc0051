"""The routes that give a console's URL or the console log, and that look a token up."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, Body, ComputeCall
from skerry.compute.consoles import proxy
from skerry.compute.consoles.output import get_console_output
from skerry.compute.consoles.tokens import console_of_token, create_token
from skerry.compute.drivers.protocol import ConsoleKind
from skerry.core.errors import Invalid, NotFound, Unauthenticated, translate_error
from skerry.core.fields import MAX_INTEGER, Json
from skerry.http.policy import ADMIN, MEMBER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_KINDS: dict[tuple[str, str], ConsoleKind] = {
    ("vnc", "novnc"): "vnc",
    ("serial", "serial"): "serial",
}
_TOKEN, _NO_PARAMETERS = "/os-console-auth-tokens/{token}", KnownParameters(mv.SPICE_DIRECT)


class VncConsole(Body):
    type: Literal["novnc"]


class SerialConsole(Body):
    type: Literal["serial"]


class RemoteConsole(Body):
    protocol: Literal["vnc", "serial", "spice", "rdp", "mks"]
    type: Literal["novnc", "serial", "xvpvnc", "spice-html5", "spice-direct", "rdp-html5", "webmks"]


class ConsoleRequest(Body):
    length: Annotated[int, Meta(ge=-1, le=MAX_INTEGER)] | None = None


@routes.action(SERVER, "os-getVNCConsole", until=mv.REMOTE_CONSOLES, allow=MEMBER, status=200)
def vnc_console(call: ComputeCall, server_id: str, body: VncConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "vnc")}}


@routes.action(SERVER, "os-getSerialConsole", until=mv.REMOTE_CONSOLES, allow=MEMBER, status=200)
def serial_console(call: ComputeCall, server_id: str, body: SerialConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "serial")}}


@routes.post(
    f"{SERVER}/remote-consoles", since=mv.REMOTE_CONSOLES, allow=MEMBER, envelope="remote_console"
)
def create(call: ComputeCall, server_id: str, body: RemoteConsole) -> Json:
    if (kind := _KINDS.get((body.protocol, body.type))) is None:
        raise Invalid(
            f"The console type {body.type} over {body.protocol} is unavailable. "
            "There are novnc over vnc, and serial over serial."
        )
    url = _new_url(call, server_id, kind)
    return {"remote_console": {"protocol": body.protocol, "type": body.type, "url": url}}


@routes.get(_TOKEN, since=mv.CONSOLE_TOKENS, allow=ADMIN, only=_NO_PARAMETERS)
def show_token(call: ComputeCall, token: str) -> Json:
    """A guest listens on no port, so its console is reached through Skerry's own."""
    with translate_error(Unauthenticated, NotFound):
        console = console_of_token(call.tx, token)
    address = urlsplit(proxy.url(call.origin, "serial", token))
    view = {
        "instance_uuid": console.server_id,
        "host": address.hostname,
        "port": address.port or (443 if address.scheme == "wss" else 80),
        "internal_access_path": address.path,
    }
    return {"console": view}


@routes.action(SERVER, "os-getConsoleOutput", allow=MEMBER, status=200)
def console_output(call: ComputeCall, server_id: str, body: ConsoleRequest | None) -> Json:
    return {"output": get_console_output(call, server_id, body.length if body else None)}


def _new_url(call: ComputeCall, server_id: str, kind: ConsoleKind) -> str:
    return proxy.url(call.origin, kind, create_token(call, server_id, kind))
