"""A server's images are sparse. btrfs turns one read-only when the disk under it is full."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from skerry.core.errors import DriverError
from skerry.host import btrfs, daemons, mounts, programs
from skerry.share.drivers.btrfs import ganesha, samba, survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.samba import Samba
from skerry.share.drivers.btrfs.site import Site

log = logging.getLogger(__name__)

DAEMONS = (ganesha.PROGRAM, samba.PROGRAM)


def recoverable(site: Site) -> list[str]:
    """Return the read-only images that have room again. The others would only fail anew."""
    return [d for d in site.own_disks() if is_read_only(site, d) and site.space(d).free]


def remount(site: Site, disk: str) -> None:
    """Make an image writable again. Every mount of it must go, so the daemons are restarted."""
    if not is_read_only(site, disk):
        return
    log.warning("%s has turned read-only, and is mounted again.", site.image(disk))
    survey.refresh(site)
    Ganesha(site).keep_copy()
    daemons.terminate(filter(None, map(site.daemon, DAEMONS)))
    site.stop_daemons()
    mounts.unmount_below(site.mount_point(disk))
    image = site.image(disk)
    programs.wait_for(lambda: not mounts.looped_files(image), f"{image} to be let go of", 120)
    btrfs.start_quota(site.top(disk))
    Ganesha(site).start()
    Samba(site).start()


@contextmanager
def making_room(site: Site, disk: str) -> Iterator[None]:
    """Give what the block deletes back to the disk now, if that is short. btrfs takes minutes."""
    if disk not in site.own_disks() or not (space := site.space(disk)).is_low:
        yield
        return
    with ExitStack() as stack:
        if not space.free:  # Clients would take the little room that the deletion needs.
            stack.enter_context(site.held_still(DAEMONS))
        yield
        try:
            btrfs.trim(site.top(disk))
        except DriverError as error:
            log.warning("What was deleted from %s is not yet free: %s", site.image(disk), error)


def is_read_only(site: Site, disk: str) -> bool:
    top = site.mount_point(disk)
    return (
        disk in site.own_disks() and top.is_mount() and bool(os.statvfs(top).f_flag & os.ST_RDONLY)
    )
