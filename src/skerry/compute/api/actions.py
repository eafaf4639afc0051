"""All that is posted to a server's /action."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from skerry.compute import (
    flavors,
    moving,
    passwords,
    power,
    reimaging,
    servers,
    shelving,
    shutdowns,
    snapshots,
)
from skerry.compute.api import server_views
from skerry.compute.api.common import SERVER, ComputeCall
from skerry.core.errors import Invalid
from skerry.core.fields import MAX_INTEGER, Count, Json, Name, Text
from skerry.http.call import Reply
from skerry.http.routes import ADMIN, MEMBER, Routes
from skerry.image.tables import Image

routes = Routes("/v2.1")

Manner = Annotated[object, Meta(description="`SOFT` or `HARD`, in any letter case")]


class PowerOff(Struct, kw_only=True, forbid_unknown_fields=True):
    """A misspelt key is refused, because ignoring it would choose the kind of shutdown."""

    shutdown_type: Manner = "SOFT"


class Rescue(PowerOff, kw_only=True):
    admin_password: Text | None = field(name="adminPass", default=None)
    rescue_image_ref: str | None = None


class Resize(PowerOff, kw_only=True):
    flavor_ref: flavors.Reference | None = field(name="flavorRef", default=None)
    flavor_id: flavors.Reference | None = None
    disk_config: servers.DiskConfig | None = field(name="OS-DCF:diskConfig", default=None)


class Reboot(Struct):
    type: Manner


class Snapshot(Struct, kw_only=True):
    name: Name
    metadata: servers.Metadata = {}


class Backup(Snapshot, kw_only=True):
    backup_type: Text
    rotation: Count


class NewPassword(Struct):
    admin_password: Text = field(name="adminPass")


class ConsoleRequest(Struct):
    length: Annotated[int, Meta(ge=-1, le=MAX_INTEGER)] | None = None


class NewState(Struct):
    state: Literal["active", "error"]


def _is_hard(body: PowerOff | None) -> bool:
    return body is not None and shutdowns.is_hard(body.shutdown_type)


@routes.action(SERVER, "os-stop", allow=MEMBER)
def stop(call: ComputeCall, server_id: str, body: PowerOff | None) -> None:
    power.stop(call, server_id, hard=_is_hard(body))


@routes.action(SERVER, "os-start", allow=MEMBER)
def start(call: ComputeCall, server_id: str) -> None:
    power.change(call, server_id, "start")


@routes.action(SERVER, "reboot", allow=MEMBER)
def reboot(call: ComputeCall, server_id: str, body: Reboot) -> None:
    power.reboot(call, server_id, hard=shutdowns.is_hard(body.type, "type"))


@routes.action(SERVER, "pause", allow=MEMBER)
def pause(call: ComputeCall, server_id: str) -> None:
    power.change(call, server_id, "pause")


@routes.action(SERVER, "unpause", allow=MEMBER)
def unpause(call: ComputeCall, server_id: str) -> None:
    power.change(call, server_id, "unpause")


@routes.action(SERVER, "suspend", allow=MEMBER)
def suspend(call: ComputeCall, server_id: str) -> None:
    power.change(call, server_id, "suspend")


@routes.action(SERVER, "resume", allow=MEMBER)
def resume(call: ComputeCall, server_id: str) -> None:
    power.change(call, server_id, "resume")


@routes.action(SERVER, "rebuild", allow=MEMBER)
def rebuild(call: ComputeCall, server_id: str, body: reimaging.Rebuild) -> Reply:
    server, password = reimaging.rebuild(call, server_id, body)
    view: Json = server_views.basic(call, server) | {"adminPass": password}
    return Reply({"server": view}, headers={"Location": view["links"][0]["href"]})


@routes.action(SERVER, "rescue", allow=MEMBER, status=200)
def rescue(call: ComputeCall, server_id: str, body: Rescue | None) -> Json:
    body = body or Rescue()
    image_ref, password = body.rescue_image_ref, body.admin_password
    return {
        "adminPass": reimaging.rescue(call, server_id, image_ref, password, hard=_is_hard(body))
    }


@routes.action(SERVER, "unrescue", allow=MEMBER)
def unrescue(call: ComputeCall, server_id: str) -> None:
    reimaging.unrescue(call, server_id)


@routes.action(SERVER, "resize", allow=MEMBER)
def resize(call: ComputeCall, server_id: str, body: Resize) -> None:
    named = {flavors.id_in(each) for each in (body.flavor_ref, body.flavor_id) if each is not None}
    if len(named) != 1 or "" in named:
        raise Invalid("A resize names one flavor, in 'flavorRef' or in 'flavor_id'.")
    moving.resize(call, server_id, named.pop(), body.disk_config, hard=_is_hard(body))


@routes.action(SERVER, "migrate", allow=ADMIN)
def migrate(call: ComputeCall, server_id: str, body: PowerOff | None) -> None:
    moving.migrate(call, server_id, hard=_is_hard(body))


@routes.action(SERVER, "confirmResize", allow=MEMBER, status=204)
def confirm_resize(call: ComputeCall, server_id: str) -> None:
    moving.confirm(call, server_id)


@routes.action(SERVER, "revertResize", allow=MEMBER)
def revert_resize(call: ComputeCall, server_id: str) -> None:
    moving.revert(call, server_id)


@routes.action(SERVER, "shelve", allow=MEMBER)
def shelve(call: ComputeCall, server_id: str, body: PowerOff | None) -> None:
    shelving.shelve(call, server_id, hard=_is_hard(body))


@routes.action(SERVER, "shelveOffload", allow=MEMBER)
def offload(call: ComputeCall, server_id: str) -> None:
    shelving.offload(call, server_id)


@routes.action(SERVER, "unshelve", allow=MEMBER)
def unshelve(call: ComputeCall, server_id: str) -> None:
    shelving.unshelve(call, server_id)


@routes.action(SERVER, "createImage", allow=MEMBER)
def snapshot(call: ComputeCall, server_id: str, body: Snapshot) -> Reply:
    return _pointing_at(call, snapshots.snapshot(call, server_id, body.name, body.metadata))


@routes.action(SERVER, "createBackup", allow=MEMBER)
def backup(call: ComputeCall, server_id: str, body: Backup) -> Reply:
    series = (body.backup_type, body.rotation)
    return _pointing_at(call, snapshots.backup(call, server_id, body.name, body.metadata, *series))


@routes.action(SERVER, "changePassword", allow=MEMBER)
def change_password(call: ComputeCall, server_id: str, body: NewPassword) -> None:
    passwords.change(call, server_id, body.admin_password)


@routes.action(SERVER, "lock", allow=MEMBER)
def lock(call: ComputeCall, server_id: str) -> None:
    servers.lock(call, server_id)


@routes.action(SERVER, "unlock", allow=MEMBER)
def unlock(call: ComputeCall, server_id: str) -> None:
    servers.unlock(call, server_id)


@routes.action(SERVER, "forceDelete", allow=MEMBER)
def force_delete(call: ComputeCall, server_id: str) -> None:
    servers.delete(call, server_id)


@routes.action(SERVER, "restore", allow=MEMBER)
def restore(call: ComputeCall, server_id: str) -> None:
    servers.restore(call, server_id)


@routes.action(SERVER, "os-getConsoleOutput", allow=MEMBER, status=200)
def console_output(call: ComputeCall, server_id: str, body: ConsoleRequest | None) -> Json:
    return {"output": servers.console_output(call, server_id, body.length if body else None)}


@routes.action(SERVER, "os-resetState", allow=ADMIN)
def reset_state(call: ComputeCall, server_id: str, body: NewState) -> None:
    servers.reset_state(call, server_id, body.state)


@routes.action(SERVER, "injectNetworkInfo", allow=ADMIN)
def refresh_network(call: ComputeCall, server_id: str) -> None:
    servers.refresh_network(call, server_id)


def _pointing_at(call: ComputeCall, image: Image) -> Reply:
    return Reply(headers={"Location": f"{call.origin}/image/v2/images/{image.id}"})
