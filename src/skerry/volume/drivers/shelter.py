"""The file system that a back end's pools are directories of."""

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

_MOUNTING: Sequence[Requirement] = (ROOT, Device("/dev/loop-control", "loop"))
_XFS_REQUIREMENTS = (*_MOUNTING, Program("mkfs.xfs", "xfsprogs"))
_SMALLEST_IMAGE_GIB = 1
_LARGEST_IMAGE = 15 * 1024 * GIB  # ext4 has no larger file.


class Shelter:
    """Where the state directory cannot reflink, it is an XFS image that can, made at first use."""

    def __init__(self, home: Path, directory: Path | None) -> None:
        """`directory` is one that the operator chose, which is used as it is."""
        self._root = directory or home / "pools"
        self._is_chosen = directory is not None
        self._image = home / "pools.xfs"
        self._lock = home / "pools.lock"

    @property
    def requirements(self) -> Sequence[Requirement]:
        """Without these a new back end makes sparse copies, and one with an image cannot run."""
        return _MOUNTING if self._has_image else ()

    def describe(self) -> str:
        if self._is_image:
            return f"It clones by reflink, in the XFS image {self._image}."
        if reflinks.work_in(self._root):
            return f"It clones by reflink, in {self._root}."
        lacking = [] if self._is_chosen else blockers(_XFS_REQUIREMENTS)
        why = "".join(f" For an XFS image that can, {g.problem}: {g.remedy}." for g in lacking[:1])
        return f"It makes sparse copies, because {self._root} cannot reflink.{why}"

    def pool(self, name: str) -> Path:
        if self._is_image and not self._root.is_mount():
            self._mount()
        return self._root / name

    def start(self) -> None:
        if self._has_image:
            self._mount()

    def stop(self) -> None:
        if self._has_image:
            mounts.unmount_below(self._root)

    @contextmanager
    def visit(self) -> Iterator[list[Path]]:
        """Yield the pools that exist, and leave the image mounted only if it was."""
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
        """A sparse image has no more to give than the disk under it."""
        own = disk_space(self._root / pool)
        if not self._has_image:
            return own
        below = disk_space(self._image)
        total = min(below.total, round(self._image.stat().st_size / GIB, 2))
        return DiskSpace(total, min(own.free, below.free))

    def location(self, pool: str) -> Path:
        return self._image if self._has_image else self._root / pool

    def require_room(self, pool: str, size: int) -> None:
        """Refuse early. XFS takes a full disk under its image for a broken one."""
        places = [nearest_existing(self._root / pool), *([self._image] if self._has_image else [])]
        if size > (free := min(shutil.disk_usage(place).free for place in places)):
            raise DriverError(
                f"The pool is full: the data takes {size >> 20} MiB, and {free >> 20} are free."
            )

    def give_back(self) -> None:
        """Free what was deleted now, if the disk is short. XFS takes half a minute."""
        if self._has_image and disk_space(self._image).is_low:
            with suppress(DriverError):  # It fails after any write that found no room.
                programs.run("sync", "--file-system", self._root, timeout=600)

    @property
    def _has_image(self) -> bool:
        return not self._is_chosen and self._image.exists()

    @cached_property
    def _is_image(self) -> bool:
        """What the first volume was put in stays in use."""
        if self._has_image or self._is_chosen or files.children(self._root):
            return self._has_image
        if blockers(_XFS_REQUIREMENTS) or reflinks.work_in(self._root):
            return False
        return disk_space(self._root).free >= _SMALLEST_IMAGE_GIB

    def _mount(self) -> None:
        with file_lock(self._lock):
            is_new = not self._image.exists()
            size = min(shutil.disk_usage(self._image.parent).total, _LARGEST_IMAGE)
            try:
                if self._is_image:  # Another thread may have found that it cannot be.
                    reflinks.mount_xfs(self._image, self._root, size)
            except DriverError as error:
                if not is_new:
                    raise
                log.warning("Volumes will be sparse copies, as XFS cannot be used: %s", error)
                files.remove(self._image)
                self._is_image = False
