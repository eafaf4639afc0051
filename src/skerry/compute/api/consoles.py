"""The actions that give the URL of a server's console."""

from typing import Literal

from msgspec import Struct

from skerry.compute import consoles
from skerry.compute.api import console_proxy
from skerry.compute.api.common import SERVER, ComputeCall
from skerry.compute.drivers.protocol import ConsoleKind
from skerry.core.fields import Json
from skerry.http.routes import MEMBER, Routes

routes = Routes("/v2.1")


class VncConsole(Struct, forbid_unknown_fields=True):
    type: Literal["novnc"]


class SerialConsole(Struct, forbid_unknown_fields=True):
    type: Literal["serial"]


@routes.action(SERVER, "os-getVNCConsole", allow=MEMBER, status=200)
def vnc_console(call: ComputeCall, server_id: str, body: VncConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "vnc")}}


@routes.action(SERVER, "os-getSerialConsole", allow=MEMBER, status=200)
def serial_console(call: ComputeCall, server_id: str, body: SerialConsole) -> Json:
    return {"console": {"type": body.type, "url": _new_url(call, server_id, "serial")}}


def _new_url(call: ComputeCall, server_id: str, kind: ConsoleKind) -> str:
    return console_proxy.url(call.origin, kind, consoles.create_token(call, server_id, kind))
