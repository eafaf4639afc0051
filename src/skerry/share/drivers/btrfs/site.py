"""Where one share server's files, mounts and daemons are on this machine."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from skerry.core import files, pauses
from skerry.core.fields import GIB
from skerry.host import btrfs, daemons, mounts, namespaces, programs, sandbox
from skerry.host.machine import DiskSpace
from skerry.host.programs import Argument
from skerry.share.drivers.ledger import LINKS, Entry, Place, Record
from skerry.share.drivers.protocol import DriverSetup


class Grounds:
    """What all the servers of one back end share."""

    def __init__(self, setup: DriverSetup) -> None:
        self.homes = setup.directory / "servers"
        self.pools = setup.directory / "pools"
        self.namespace_prefix = f"{setup.machine.tag}@{setup.backend}@"
        self.daemons = setup.machine.daemons(f"share@{setup.backend}")
        self.seen: dict[tuple[str, str], psutil.Process] = {}  # By namespace and program.
        self._machine = setup.machine
        self._capacity_gib = setup.capacity_gib

    def space(self, pool: str) -> DiskSpace:
        return self._machine.space(self.pools / pool)

    def image_size(self, pool: str) -> int:
        """Each server's sparse image may grow to fill the pool."""
        return max(1, int(self._capacity_gib or self.space(pool).total)) * GIB


class Site:
    """An NFS handle reaches a whole file system, so a server has its own in each pool."""

    def __init__(self, grounds: Grounds, record: Record) -> None:
        self.record = record
        self.home = grounds.homes / record.key
        self._grounds = grounds

    def beside(self, record: Record) -> "Site":
        """Return the site of another server of the same back end."""
        return Site(self._grounds, record)

    def own_disks(self) -> list[str]:
        pools = files.children(self._grounds.pools)
        return [pool.name for pool in pools if self.image(pool.name).exists()]

    def space(self, pool: str) -> DiskSpace:
        return self._grounds.space(pool)

    def image(self, pool: str) -> Path:
        return self._grounds.pools / pool / f"{self.record.key}.img"

    def provide_disk(self, pool: str) -> None:
        btrfs.make(self.image(pool), self._grounds.image_size(pool))
        btrfs.start_quota(self.top(pool))

    def mount_point(self, disk: str) -> Path:
        return self.home / "disks" / disk

    def top(self, disk: str) -> Path:
        """Return the top of a file system, which is mounted if need be."""
        if not (point := self.mount_point(disk)).is_mount():
            btrfs.mount_top(self.record.foreign_disks.get(disk) or str(self.image(disk)), point)
        return point

    def path(self, place: Place) -> Path:
        return self.top(place.disk) / place.path

    def link(self, entry: Entry, link: str) -> Path:
        """Return the directory of a link's checkpoints."""
        return self.top(entry.place.disk) / LINKS / link

    def limited_disks(self) -> set[str]:
        return {entry.place.disk for entry in self.record.entries if entry.owner_id}

    def unmount_foreign_disks(self) -> None:
        for disk in self.record.foreign_disks:
            mounts.unmount_below(self.mount_point(disk))

    def exports(self, protocol: str) -> list[Entry]:
        return [e for e in self.record.entries if e.exported and e.protocol == protocol]

    def daemon(self, program: str) -> psutil.Process | None:
        """Return the first process of a program in the namespace, whoever started it."""
        key, seen = (self.record.namespace, program), self._grounds.seen
        if key in seen and daemons.is_alive(seen[key]):
            return seen[key]
        seen.pop(key, None)
        for process in namespaces.processes(self.record.namespace):
            with suppress(psutil.NoSuchProcess):
                parent = process.parent()
                if process.name() == program and not (parent and parent.name() == program):
                    return seen.setdefault(key, process)
        return None

    @contextmanager
    def held_still(self, names: Collection[str]) -> Iterator[None]:
        """Stop these programs' processes for a moment. Their clients only wait."""

        def are_still() -> bool:
            moving = [each for each in self._named(names) if not daemons.is_stopped(each)]
            daemons.suspend(moving)
            return not moving  # smbd may have forked meanwhile, so look again.

        with pauses.counted():
            try:
                programs.wait_for(are_still, "the file servers to stand still", timeout=60)
                yield
            finally:
                self.resume(names)

    def resume(self, names: Collection[str]) -> None:
        for process in self._named(names):
            with suppress(psutil.NoSuchProcess):
                process.resume()

    def _named(self, names: Collection[str]) -> Iterator[psutil.Process]:
        for process in namespaces.processes(self.record.namespace):
            with suppress(psutil.NoSuchProcess):
                if Path(process.exe()).name in names:
                    yield process

    def launch(
        self,
        command: Sequence[Argument],
        log: Path,
        binds: Mapping[Path, Path],
        links: Mapping[str, str],
        ready: Callable[[], object],
    ) -> None:
        key = f"{self.record.key}/{log.stem}"
        self._grounds.daemons.stop(key)  # One that an interrupted start left half way.
        confined = [*sandbox.prefix(self.record.namespace, binds, links), *command]
        self._grounds.daemons.start(key, confined, log, ready)

    def stop_daemons(self) -> None:
        """End those that Skerry started, with their sandboxes."""
        for key in self._grounds.daemons.running():
            if key.startswith(f"{self.record.key}/"):
                self._grounds.daemons.stop(key)

    def stop(self) -> None:
        namespaces.delete(self.record.namespace)
        for key in [key for key in list(self._grounds.seen) if key[0] == self.record.namespace]:
            del self._grounds.seen[key]
        mounts.unmount_below(self.home)
