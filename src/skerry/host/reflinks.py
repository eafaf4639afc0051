"""Copying large files: at once where a file system shares blocks, and sparsely elsewhere."""

import errno
import fcntl
import os
import tempfile
from pathlib import Path
from typing import IO

from skerry.core import files
from skerry.host import mounts, programs
from skerry.host.machine import nearest_existing

_FICLONE = 0x40049409
_CANNOT = (errno.EOPNOTSUPP, errno.EXDEV, errno.EINVAL, errno.ENOTTY)
_COPY_SECONDS = 6 * 3600


def work_in(directory: Path) -> bool:
    """Whether the file system that a directory is on, or will be on, can share blocks."""
    place = nearest_existing(directory)
    try:
        with tempfile.TemporaryFile(dir=place) as one, tempfile.TemporaryFile(dir=place) as other:
            return _share(one, other)
    except OSError:
        return False


def share(source: Path, target: Path) -> bool:
    """Make a file a reflink copy of another, atomically, and return whether that was possible."""
    with source.open("rb") as read, target.open("wb") as written:
        return _share(read, written)


def copy_sparsely(source: Path, target: Path) -> None:
    """Copy a file. Only GNU's cp can turn zeros into holes, and the others reject the option."""
    options = ["--sparse=always"] if programs.succeeds("cp", "--sparse=always", "--help") else []
    programs.run("cp", *options, "--", source, target, timeout=_COPY_SECONDS)


def allocated(path: Path) -> int:
    """Return the bytes of a file that are not holes."""
    return path.stat().st_blocks * 512


def mount_xfs(image: Path, point: Path, size: int) -> None:
    """Mount a file system that can share blocks, making it in a sparse file the first time."""
    if not image.exists():
        with files.building(image) as partial:
            os.truncate(partial, size)
            programs.run("mkfs.xfs", "-q", "-K", "-m", "reflink=1", "-l", "size=64m", partial)
    # With `discard`, what is deleted inside goes back to the disk outside.
    mounts.mount(image, point, "--types", "xfs", "--options", "loop,noatime,discard,nouuid")


def _share(source: IO[bytes], target: IO[bytes]) -> bool:
    try:
        fcntl.ioctl(target, _FICLONE, source.fileno())
    except OSError as error:
        if error.errno not in _CANNOT:
            raise
        return False
    return True
