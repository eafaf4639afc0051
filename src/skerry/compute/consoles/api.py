"""The server actions that give a console's URL or the console log."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.consoles import proxy
from skerry.compute.consoles.output import get_console_output
from skerry.compute.consoles.tokens import create_token
from skerry.compute.drivers.protocol import ConsoleKind
from skerry.core.fields import MAX_INTEGER, Json
from skerry.http.policy import MEMBER
from skerry.http.routes import Routes

routes = Routes("/v2.1")


class VncConsole(Struct, forbid_unknown_fields=True):
    type: Literal["novnc"]


class SerialConsole(Struct, forbid_unknown_fields=True):
    type: Literal["serial"]


class ConsoleRequest(Struct):
    length: Annotated[int, Meta(ge=-1, le=MAX_INTEGER)] | None = None


@routes.action(SERVER, "os-getVNCConsole", allow=MEMBER, status=200)
def vnc_console(call: ComputeCall, server_id: str, body: VncConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "vnc")}}


@routes.action(SERVER, "os-getSerialConsole", allow=MEMBER, status=200)
def serial_console(call: ComputeCall, server_id: str, body: SerialConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "serial")}}


@routes.action(SERVER, "os-getConsoleOutput", allow=MEMBER, status=200)
def console_output(call: ComputeCall, server_id: str, body: ConsoleRequest | None) -> Json:
    return {"output": get_console_output(call, server_id, body.length if body else None)}


def _new_url(call: ComputeCall, server_id: str, kind: ConsoleKind) -> str:
    return proxy.url(call.origin, kind, create_token(call, server_id, kind))
