from skerry.volume.operations.connect import connect, disconnect, reconnect
from skerry.volume.operations.create import create
from skerry.volume.operations.delete import delete
from skerry.volume.operations.extend import extend
from skerry.volume.operations.group_create import create_group
from skerry.volume.operations.group_delete import delete_group
from skerry.volume.operations.group_snapshot_create import create_group_snapshot
from skerry.volume.operations.group_snapshot_delete import delete_group_snapshot
from skerry.volume.operations.image_copy import copy_for_image
from skerry.volume.operations.manage import manage, manage_snapshot
from skerry.volume.operations.reimage import reimage
from skerry.volume.operations.replicate import create_replica, update_replica
from skerry.volume.operations.retype import retype
from skerry.volume.operations.revert import revert
from skerry.volume.operations.snapshot_create import create_snapshot
from skerry.volume.operations.snapshot_delete import delete_snapshot
from skerry.volume.operations.unmanage import unmanage, unmanage_snapshot
from skerry.volume.operations.upload import upload

__all__ = [
    "connect",
    "copy_for_image",
    "create",
    "create_group",
    "create_group_snapshot",
    "create_replica",
    "create_snapshot",
    "delete",
    "delete_group",
    "delete_group_snapshot",
    "delete_snapshot",
    "disconnect",
    "extend",
    "manage",
    "manage_snapshot",
    "reconnect",
    "reimage",
    "retype",
    "revert",
    "unmanage",
    "unmanage_snapshot",
    "update_replica",
    "upload",
]
