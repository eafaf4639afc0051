"""The routes of server actions: everything that is posted to /servers/ID/action."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.servers.backup import Backup, backup_server
from skerry.compute.servers.crash_dump import trigger_crash_dump
from skerry.compute.servers.delete import delete_server, restore_server
from skerry.compute.servers.inject_network_info import inject_network_info
from skerry.compute.servers.lock import Lock, lock_server, unlock_server
from skerry.compute.servers.migrate import ColdMigration, migrate_server
from skerry.compute.servers.password import NewPassword, change_server_password
from skerry.compute.servers.pause import pause_server, unpause_server
from skerry.compute.servers.reboot import Reboot, reboot_server
from skerry.compute.servers.rebuild import Rebuild, rebuild_server
from skerry.compute.servers.rescue import Rescue, rescue_server, unrescue_server
from skerry.compute.servers.reset_state import NewState, reset_server_state
from skerry.compute.servers.resize import Resize, confirm_resize, resize_server, revert_resize
from skerry.compute.servers.shelve import Unshelve, offload_server, shelve_server, unshelve_server
from skerry.compute.servers.shutdown import PowerOff
from skerry.compute.servers.snapshot import Snapshot, snapshot_server
from skerry.compute.servers.start_stop import start_server, stop_server
from skerry.compute.servers.suspend import resume_server, suspend_server
from skerry.compute.servers.views import rebuilt_server_view
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.policy import ADMIN, MANAGER, MEMBER
from skerry.http.routes import Routes
from skerry.image.tables import Image

routes = Routes("/v2.1")


@routes.action(SERVER, "os-start", allow=MEMBER)
def start(call: ComputeCall, server_id: str) -> None:
    start_server(call, server_id)


@routes.action(SERVER, "os-stop", allow=MEMBER)
def stop(call: ComputeCall, server_id: str, body: PowerOff | None) -> None:
    stop_server(call, server_id, body)


@routes.action(SERVER, "reboot", allow=MEMBER)
def reboot(call: ComputeCall, server_id: str, body: Reboot) -> None:
    reboot_server(call, server_id, body)


@routes.action(SERVER, "pause", allow=MEMBER)
def pause(call: ComputeCall, server_id: str) -> None:
    pause_server(call, server_id)


@routes.action(SERVER, "unpause", allow=MEMBER)
def unpause(call: ComputeCall, server_id: str) -> None:
    unpause_server(call, server_id)


@routes.action(SERVER, "suspend", allow=MEMBER)
def suspend(call: ComputeCall, server_id: str) -> None:
    suspend_server(call, server_id)


@routes.action(SERVER, "resume", allow=MEMBER)
def resume(call: ComputeCall, server_id: str) -> None:
    resume_server(call, server_id)


@routes.action(SERVER, "rebuild", allow=MEMBER)
def rebuild(call: ComputeCall, server_id: str, body: Rebuild) -> Reply:
    view = rebuilt_server_view(call, *rebuild_server(call, server_id, body))
    return Reply({"server": view}, headers={"Location": view["links"][0]["href"]})


@routes.action(SERVER, "rescue", allow=MEMBER, status=200)
def rescue(call: ComputeCall, server_id: str, body: Rescue | None) -> Json:
    return {"adminPass": rescue_server(call, server_id, body or Rescue())}


@routes.action(SERVER, "unrescue", allow=MEMBER)
def unrescue(call: ComputeCall, server_id: str) -> None:
    unrescue_server(call, server_id)


@routes.action(SERVER, "resize", allow=MEMBER)
def resize(call: ComputeCall, server_id: str, body: Resize) -> None:
    resize_server(call, server_id, body)


@routes.action(SERVER, "migrate", allow=MANAGER)
def migrate(call: ComputeCall, server_id: str, body: ColdMigration | None) -> None:
    migrate_server(call, server_id, body)


@routes.action(SERVER, "confirmResize", allow=MEMBER, status=204)
def confirm(call: ComputeCall, server_id: str) -> None:
    confirm_resize(call, server_id)


@routes.action(SERVER, "revertResize", allow=MEMBER)
def revert(call: ComputeCall, server_id: str) -> None:
    revert_resize(call, server_id)


@routes.action(SERVER, "shelve", allow=MEMBER)
def shelve(call: ComputeCall, server_id: str, body: PowerOff | None) -> None:
    shelve_server(call, server_id, body)


@routes.action(SERVER, "shelveOffload", allow=ADMIN)
def offload(call: ComputeCall, server_id: str) -> None:
    offload_server(call, server_id)


@routes.action(SERVER, "unshelve", until=mv.UNSHELVE_TO_ZONE, allow=MEMBER)
def unshelve_anywhere(call: ComputeCall, server_id: str) -> None:
    unshelve_server(call, server_id, Unshelve())


@routes.action(SERVER, "unshelve", since=mv.UNSHELVE_TO_ZONE, allow=MEMBER)
def unshelve(call: ComputeCall, server_id: str, body: Unshelve | None) -> None:
    if body and not body.availability_zone and not call.at_least(mv.UNSHELVE_TO_HOST):
        raise Invalid("'unshelve' must be null, or name an 'availability_zone'.")
    unshelve_server(call, server_id, body or Unshelve())


@routes.action(SERVER, "createImage", allow=MEMBER)
def snapshot(call: ComputeCall, server_id: str, body: Snapshot) -> Reply:
    return _image_reply(call, snapshot_server(call, server_id, body))


@routes.action(SERVER, "createBackup", allow=MEMBER)
def backup(call: ComputeCall, server_id: str, body: Backup) -> Reply:
    return _image_reply(call, backup_server(call, server_id, body))


@routes.action(SERVER, "changePassword", allow=MEMBER)
def change_password(call: ComputeCall, server_id: str, body: NewPassword) -> None:
    change_server_password(call, server_id, body.admin_password)


@routes.action(SERVER, "lock", until=mv.LOCKED_REASON, allow=MEMBER)
def lock(call: ComputeCall, server_id: str) -> None:
    lock_server(call, server_id)


@routes.action(SERVER, "lock", since=mv.LOCKED_REASON, allow=MEMBER)
def lock_with_reason(call: ComputeCall, server_id: str, body: Lock | None) -> None:
    lock_server(call, server_id, body.locked_reason if body else None)


@routes.action(SERVER, "unlock", allow=MEMBER)
def unlock(call: ComputeCall, server_id: str) -> None:
    unlock_server(call, server_id)


@routes.action(SERVER, "trigger_crash_dump", since=mv.CRASH_DUMP, allow=MEMBER)
def crash_dump(call: ComputeCall, server_id: str) -> None:
    trigger_crash_dump(call, server_id)


@routes.action(SERVER, "forceDelete", allow=MEMBER)
def force_delete(call: ComputeCall, server_id: str) -> None:
    delete_server(call, server_id)


@routes.action(SERVER, "restore", allow=MEMBER)
def restore(call: ComputeCall, server_id: str) -> None:
    restore_server(call, server_id)


@routes.action(SERVER, "os-resetState", allow=ADMIN)
def reset_state(call: ComputeCall, server_id: str, body: NewState) -> None:
    reset_server_state(call, server_id, body.state)


@routes.action(SERVER, "injectNetworkInfo", allow=ADMIN)
def inject_network(call: ComputeCall, server_id: str) -> None:
    inject_network_info(call, server_id)


def _image_reply(call: ComputeCall, image: Image) -> Reply:
    if call.at_least(mv.IMAGE_ID_IN_BODY):
        return Reply({"image_id": image.id})
    return Reply(headers={"Location": f"{call.origin}/image/v2/images/{image.id}"})
