"""Every operation of the compute service, for `engine.register`."""

from skerry.compute.interfaces.attach import attach_interface_operation
from skerry.compute.interfaces.detach import detach_interface_operation
from skerry.compute.servers.backup import backup_server_operation
from skerry.compute.servers.create import create_server_operation
from skerry.compute.servers.delete import delete_server_operation
from skerry.compute.servers.evacuate import evacuate_server_operation
from skerry.compute.servers.live_migrate import arrive_operation, live_migrate_operation
from skerry.compute.servers.pause import pause_server_operation, unpause_server_operation
from skerry.compute.servers.reboot import hard_reboot_server_operation, reboot_server_operation
from skerry.compute.servers.rebuild import rebuild_on_volume_operation, rebuild_server_operation
from skerry.compute.servers.rescue import rescue_server_operation, unrescue_server_operation
from skerry.compute.servers.resize import (
    confirm_resize_operation,
    resize_server_operation,
    revert_resize_operation,
)
from skerry.compute.servers.shelve import (
    offload_server_operation,
    shelve_server_operation,
    unshelve_server_operation,
)
from skerry.compute.servers.snapshot import snapshot_server_operation
from skerry.compute.servers.start_stop import start_server_operation, stop_server_operation
from skerry.compute.servers.suspend import resume_server_operation, suspend_server_operation
from skerry.compute.servers.sync_power_state import clean_up_server_operation
from skerry.compute.volume_attachments.attach import attach_volume_operation
from skerry.compute.volume_attachments.detach import detach_volume_operation

__all__ = [
    "arrive_operation",
    "attach_interface_operation",
    "attach_volume_operation",
    "backup_server_operation",
    "clean_up_server_operation",
    "confirm_resize_operation",
    "create_server_operation",
    "delete_server_operation",
    "detach_interface_operation",
    "detach_volume_operation",
    "evacuate_server_operation",
    "hard_reboot_server_operation",
    "live_migrate_operation",
    "offload_server_operation",
    "pause_server_operation",
    "reboot_server_operation",
    "rebuild_on_volume_operation",
    "rebuild_server_operation",
    "rescue_server_operation",
    "resize_server_operation",
    "resume_server_operation",
    "revert_resize_operation",
    "shelve_server_operation",
    "snapshot_server_operation",
    "start_server_operation",
    "stop_server_operation",
    "suspend_server_operation",
    "unpause_server_operation",
    "unrescue_server_operation",
    "unshelve_server_operation",
]
