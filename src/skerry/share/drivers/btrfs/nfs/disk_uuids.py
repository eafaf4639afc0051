"""Telling a Ganesha in a sandbox the UUIDs of an administrator's disks, which it may not read.

Ganesha puts into each file handle the UUID that libblkid gives for the disk, or else another
number. So the handles that an administrator's Ganesha gave out would turn stale in a sandbox.
libblkid answers from its cache for a device that it finds and may not open.
"""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from skerry.core import files
from skerry.host import mounts
from skerry.share.drivers.btrfs import places
from skerry.share.drivers.ledger.records import SubvolumePath

_DEVICES = Path("/devices")  # libblkid looks there as it does in /dev.
_CACHE = Path("/run/blkid/blkid.tab")


def provide(directory: Path, exported: Iterable[SubvolumePath | None]) -> dict[Path, Path]:
    """Fill a directory with device files and a cache, and return where a sandbox must have it.

    No device can be opened through a mount of a sandbox. Ganesha asks for no UUID on btrfs.
    """
    table = mounts.table()
    lines: dict[str, str] = {}
    directory.mkdir(mode=0o700, exist_ok=True)
    files.empty(directory)  # Devices get other numbers at a reboot.
    for place in filter(None, exported):
        if place.mounted_at and places.is_mounted(place):
            mount = mounts.holder(table, Path(place.mounted_at))
            if place.disk not in lines and (uuid := places.uuid_of(mount)):
                number = Path(mount.device).stat().st_rdev
                os.mknod(directory / f"disk{len(lines)}", stat.S_IFBLK, number)
                tags = f'DEVNO="{number:#06x}" TIME="0.0" UUID="{uuid}" TYPE="{mount.fstype}"'
                lines[place.disk] = f"<device {tags}>{_DEVICES}/disk{len(lines)}</device>\n"
    files.write(directory / _CACHE.name, "".join(lines.values()).encode())
    return {_DEVICES: directory, _CACHE.parent: directory}
