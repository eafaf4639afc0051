"""Recovering from a full disk.

A server's images are sparse files. When the disk under one is full, btrfs makes it read-only.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from skerry.core.errors import DriverError
from skerry.host import btrfs, daemons, mounts
from skerry.share.drivers.btrfs import discovery
from skerry.share.drivers.btrfs.file_servers import start_file_servers
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs import ganesha
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.smb import foreign_process, samba

log = logging.getLogger(__name__)

DAEMONS = (ganesha.PROGRAM, samba.PROGRAM)


def recoverable(local: LocalServer) -> list[str]:
    """Return the read-only images that have room again. The others would only fail again."""
    return [d for d in local.own_disks() if is_read_only(local, d) and local.space(d).free]


def needing_quota(local: LocalServer) -> list[str]:
    """Leave out the read-only images. Their quota may be inconsistent, and cannot be rescanned."""
    return [disk for disk in local.limited_disks() if not is_read_only(local, disk)]


def remount(local: LocalServer, disk: str) -> None:
    """Make an image writable again. Every mount of it must go, so the daemons are restarted."""
    if not is_read_only(local, disk):
        return
    log.warning("%s has turned read-only, and is mounted again.", local.image(disk))
    discovery.refresh_foreign_exports(local)
    Ganesha(local).keep_copy()
    daemons.terminate(filter(None, map(local.daemon, DAEMONS)))
    local.stop_daemons()
    foreign_process.clear_mounts(local)
    mounts.unmount_below(local.mount_point(disk))
    local.await_unmounted(disk)
    btrfs.start_quota(local.top(disk))
    start_file_servers(local)


@contextmanager
def reclaiming_space(local: LocalServer, disk: str) -> Iterator[None]:
    """If the disk is low on room, give back at once what the block deletes.

    btrfs by itself would take minutes to do that.
    """
    if disk not in local.own_disks() or not (space := local.space(disk)).is_low:
        yield
        return
    with ExitStack() as stack:
        if not space.free:  # Clients would take the little room that the deletion needs.
            stack.enter_context(local.paused(DAEMONS))
        yield
        try:
            btrfs.trim(local.top(disk))
        except DriverError as error:
            log.warning("What was deleted from %s is not yet free: %s", local.image(disk), error)


def is_read_only(local: LocalServer, disk: str) -> bool:
    top = local.mount_point(disk)
    return (
        disk in local.own_disks() and top.is_mount() and bool(os.statvfs(top).f_flag & os.ST_RDONLY)
    )
