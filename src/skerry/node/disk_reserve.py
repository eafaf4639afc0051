"""Room on the state directory's disk that tenants cannot take, so that they can still delete.

A file holds the room, and shrinks when Skerry needs some of it. A guest that keeps writing can take
what that frees, so an SQLite database also keeps unused pages in its own files.
"""

import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from skerry.cluster.stats_poller import StatsPoller
from skerry.core.database import Database, is_outage
from skerry.core.engine import StepWrapper
from skerry.core.errors import DriverError, Refusal
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.host.machine import DiskSpace, Machine, device_of
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory

log = logging.getLogger(__name__)

_MIB = 1 << 20
_PORTIONS = 8
_SIMULATED_MIB = 32
_LARGEST_PART = 8  # The reserve is at most an eighth of its disk.
_SPARE_BYTES = 8 * _MIB  # SQLite reuses its log from the start after 4 MiB.


class Figures(NamedTuple):
    device: int | None = None
    space: DiskSpace = DiskSpace(0, 0)
    held: int = 0  # Bytes.
    wanted: int = 0


class Reserve:
    def __init__(self, state: StateDirectory, settings: Settings) -> None:
        self._file = state.path / "reserve"
        self._machine = Machine(state.path)
        mib = settings.reserve_mib
        self._most = _MIB * (min(mib, _SIMULATED_MIB) if settings.simulate else mib)
        self._lock = threading.Lock()
        self.stats = StatsPoller(self._measure, Figures())

    @property
    def held(self) -> int:
        try:
            return self._file.stat().st_size
        except FileNotFoundError:
            return 0

    @property
    def wanted(self) -> int:
        return min(self._most, shutil.disk_usage(self._file.parent).total // _LARGEST_PART)

    @property
    def free(self) -> int:
        return shutil.disk_usage(self._file.parent).free

    def make_room(self, *, keep: int = 0) -> None:
        """If the disk is full, free enough to work with, and hold on to `keep` bytes."""
        if self.held <= keep or self.free >= (portion := self._portion) // 2:
            return
        with self._lock, self._file.open("r+b") as file:
            size = max(keep, self.held - (portion - self.free))
            if size < self.held:
                file.truncate(size)
                log.warning("The disk is full. %d MiB of the reserve are left.", size // _MIB)
                with suppress(OSError):
                    os.fsync(file.fileno())  # Only then can the blocks be used again.
                    self._machine.reserve_mark.touch()

    def refill(self) -> None:
        """Grow the reserve back to its size. Until that is done, pools see a full disk."""
        with self._lock, suppress(OSError):  # Another writer may be quicker.
            held = self.held
            size = min(self.wanted, held + max(0, self.free - self._portion))
            if size != held:
                self._file.touch(mode=0o600)
                _resize(self._file, size)
            if size < self.wanted:
                self._machine.reserve_mark.touch()
            else:
                self._machine.reserve_mark.unlink(missing_ok=True)

    def before_steps(self, wrap_step: StepWrapper) -> StepWrapper:
        def wrapped(operation: str, step: str, work: Callable[[], object]) -> object:
            self.make_room()
            return wrap_step(operation, step, partial(self._naming_a_full_disk, work))

        return wrapped

    def _naming_a_full_disk(self, work: Callable[[], object]) -> object:
        """Run a step, and name a full disk as the cause of its failure if it is one.

        A file system in a sparse image reports only an input/output error.
        """
        try:
            return work()
        except DriverError as error:
            if not isinstance(error, Refusal) and self.free < self._portion // 2 + _MIB:
                error.args = (f"{error} The node's disk is full.",)
            raise

    @property
    def _portion(self) -> int:
        return max(self.wanted, self.held) // _PORTIONS

    def _measure(self) -> Figures:
        directory = self._file.parent
        return Figures(device_of(directory), self._machine.space(directory), self.held, self.wanted)


class ReserveHooks(ServiceHooks[Reserve]):
    def __init__(self, reserve: Reserve, db: Database, *, simulated: bool) -> None:
        super().__init__(reserve)
        self._db = db
        self._simulated = simulated

    def start_up(self) -> None:
        self._keep()
        self.service.stats.refresh(timeout=1)  # Or the status would warn of the empty reserve.

    def tasks(self) -> Iterator[Task]:
        yield Task("keep the reserve on the disk", self._keep)

    def _keep(self) -> None:
        """Release up to half of the reserve. The rest is kept for deletes, which make room."""
        reserve = self.service
        reserve.refill()
        reserve.make_room(keep=reserve.wanted // 2)
        is_needed = not self._simulated or reserve.stats.value.space.is_low
        if self._db.is_local and reserve.wanted and is_needed and reserve.free > 2 * _SPARE_BYTES:
            try:
                _keep_spare_pages(self._db)
            except sa.exc.DBAPIError as error:
                if not is_outage(error):
                    raise


def spare_bytes(db: Database) -> int:
    """Return what an SQLite database can store without growing."""
    with db.read() as tx:
        counted = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        return int(tx.execute(sa.text(counted)).scalar_one())


def _keep_spare_pages(db: Database) -> None:
    """Give SQLite unused pages by storing a large value and dropping it. Its files never shrink."""
    logged = Path(f"{db.engine.url.database}-wal").stat().st_size
    if spare_bytes(db) >= _SPARE_BYTES // 2 and logged >= _SPARE_BYTES:
        return
    drop = sa.text("DROP TABLE IF EXISTS spare_pages")
    with db.write() as tx:
        tx.execute(drop)
        tx.execute(sa.text(f"CREATE TABLE spare_pages AS SELECT zeroblob({_SPARE_BYTES}) AS zeros"))
    with db.write() as tx:
        tx.execute(drop)


def _resize(path: Path, size: int) -> None:
    with path.open("r+b") as file:
        if size <= (end := file.seek(0, os.SEEK_END)):
            file.truncate(size)
        elif hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, size)
        else:  # macOS.
            file.write(bytes(size - end))
