"""The file system that holds a back end's pools, each of which is a directory."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import mounts, programs, reflinks
from skerry.host.machine import DiskSpace, disk_space, file_lock, nearest_existing
from skerry.host.requirements import ROOT, Device, Program, Requirement, blockers

log = logging.getLogger(__name__)

_MOUNT_REQUIREMENTS: Sequence[Requirement] = (ROOT, Device("/dev/loop-control", "loop"))
_XFS_REQUIREMENTS = (*_MOUNT_REQUIREMENTS, Program("mkfs.xfs", "xfsprogs"))
_SMALLEST_IMAGE_GIB = 1
_LARGEST_IMAGE = 15 * 1024 * GIB  # ext4 has no larger file.


class PoolFilesystem:
    """It is the state directory's own file system, if that can reflink.

    Otherwise it is an XFS image, which can, and which is made and loop-mounted at first use.
    """

    def __init__(self, state_dir: Path, directory: Path | None) -> None:
        """If the operator has configured a `directory`, it is used as it is, with no image."""
        self._root = directory or state_dir / "pools"
        self._is_configured = directory is not None
        self._image = state_dir / "pools.xfs"
        self._lock = state_dir / "pools.lock"

    @property
    def requirements(self) -> Sequence[Requirement]:
        """What mounting an existing image needs. A new back end can make sparse copies instead."""
        return _MOUNT_REQUIREMENTS if self._has_image else ()

    def describe(self) -> str:
        if self._uses_image:
            return f"It clones by reflink, in the XFS image {self._image}."
        if reflinks.work_in(self._root):
            return f"It clones by reflink, in {self._root}."
        lacking = [] if self._is_configured else blockers(_XFS_REQUIREMENTS)
        why = "".join(f" For an XFS image that can, {b.problem}: {b.remedy}." for b in lacking[:1])
        return f"It makes sparse copies, because {self._root} cannot reflink.{why}"

    def pool(self, name: str) -> Path:
        if self._uses_image and not self._root.is_mount():
            self._mount()
        return self._root / name

    def start(self) -> None:
        if self._has_image:
            self._mount()

    def stop(self) -> None:
        if self._has_image:
            mounts.unmount_below(self._root)

    @contextmanager
    def list_pools(self) -> Iterator[list[Path]]:
        """Yield the pools that exist. An image that is not mounted is mounted for the block."""
        if not self._has_image:
            yield files.children(self._root)
            return
        with file_lock(self._lock):
            was_mounted = self._root.is_mount()
            reflinks.mount_xfs(self._image, self._root, 0)
            try:
                yield files.children(self._root)
            finally:
                if not was_mounted:
                    self.stop()

    def space(self, pool: str) -> DiskSpace:
        """Report no more than the disk under the image has, since the image is sparse."""
        own = disk_space(self._root / pool)
        if not self._has_image:
            return own
        below = disk_space(self._image)
        total = min(below.total, round(self._image.stat().st_size / GIB, 2))
        return DiskSpace(total, min(own.free, below.free))

    def location(self, pool: str) -> Path:
        return self._image if self._has_image else self._root / pool

    def require_space(self, pool: str, size: int) -> None:
        """Refuse before writing, because XFS treats a full disk under its image as broken."""
        places = [nearest_existing(self._root / pool), *([self._image] if self._has_image else [])]
        if size > (free := min(shutil.disk_usage(place).free for place in places)):
            raise DriverError(
                f"The pool is full: the data takes {size >> 20} MiB, and {free >> 20} are free."
            )

    def reclaim_space(self) -> None:
        """If the disk is nearly full, free deleted blocks now. XFS would take half a minute."""
        if self._has_image and disk_space(self._image).is_low:
            with suppress(DriverError):  # It fails after any write that found no space.
                programs.run("sync", "--file-system", self._root, timeout=600)

    @property
    def _has_image(self) -> bool:
        return not self._is_configured and self._image.exists()

    @cached_property
    def _uses_image(self) -> bool:
        """Decide whether to use an image. Once there is a volume, the choice never changes."""
        if self._has_image or self._is_configured or files.children(self._root):
            return self._has_image
        if blockers(_XFS_REQUIREMENTS) or reflinks.work_in(self._root):
            return False
        return disk_space(self._root).free >= _SMALLEST_IMAGE_GIB

    def _mount(self) -> None:
        with file_lock(self._lock):
            is_new = not self._image.exists()
            size = min(shutil.disk_usage(self._image.parent).total, _LARGEST_IMAGE)
            try:
                if self._uses_image:  # Another thread may have found that XFS cannot be used.
                    reflinks.mount_xfs(self._image, self._root, size)
            except DriverError as error:
                if not is_new:
                    raise
                log.warning("Volumes will be sparse copies, as XFS cannot be used: %s", error)
                files.remove(self._image)
                self._uses_image = False
