from skerry.compute.operations.attach_volume import attach_volume
from skerry.compute.operations.backup import backup
from skerry.compute.operations.clear_up import clear_up
from skerry.compute.operations.confirm_resize import confirm_resize
from skerry.compute.operations.create import create
from skerry.compute.operations.delete import delete
from skerry.compute.operations.detach_volume import detach_volume
from skerry.compute.operations.hard_reboot import hard_reboot
from skerry.compute.operations.offload import offload
from skerry.compute.operations.pause import pause
from skerry.compute.operations.reboot import reboot
from skerry.compute.operations.rebuild import rebuild
from skerry.compute.operations.rescue import rescue
from skerry.compute.operations.resize import resize
from skerry.compute.operations.resume import resume
from skerry.compute.operations.revert_resize import revert_resize
from skerry.compute.operations.shelve import shelve
from skerry.compute.operations.snapshot import snapshot
from skerry.compute.operations.start import start
from skerry.compute.operations.stop import stop
from skerry.compute.operations.suspend import suspend
from skerry.compute.operations.unpause import unpause
from skerry.compute.operations.unrescue import unrescue
from skerry.compute.operations.unshelve import unshelve

__all__ = [
    "attach_volume",
    "backup",
    "clear_up",
    "confirm_resize",
    "create",
    "delete",
    "detach_volume",
    "hard_reboot",
    "offload",
    "pause",
    "reboot",
    "rebuild",
    "rescue",
    "resize",
    "resume",
    "revert_resize",
    "shelve",
    "snapshot",
    "start",
    "stop",
    "suspend",
    "unpause",
    "unrescue",
    "unshelve",
]
