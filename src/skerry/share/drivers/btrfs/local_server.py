"""Where one share server's files, mounts and daemons are on this machine."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from skerry.core import files, pauses
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import btrfs, daemons, mounts, namespaces, programs, sandbox
from skerry.host.machine import DiskSpace
from skerry.host.programs import Argument
from skerry.share.drivers.ledger.records import (
    LINKS,
    Entry,
    ServerRecord,
    SubvolumePath,
    pool_of_disk,
)
from skerry.share.drivers.protocol import DriverSetup


class LocalBackend:
    """The directories, names and daemons that all the servers of one back end share."""

    def __init__(self, setup: DriverSetup) -> None:
        self.servers = setup.directory / "servers"
        self.pools = setup.directory / "pools"
        self.namespace_prefix = f"{setup.machine.tag}@{setup.backend}@"
        self.daemons = setup.machine.daemons(f"share@{setup.backend}")
        self.daemon_cache: dict[tuple[str, str], psutil.Process] = {}  # By namespace and program.
        self._machine = setup.machine
        self._capacity_gib = setup.capacity_gib

    def space(self, pool: str) -> DiskSpace:
        return self._machine.space(self.pools / pool)

    def image_size(self, pool: str) -> int:
        """Return the size of a server's sparse image, which may grow to fill the pool."""
        return max(1, int(self._capacity_gib or self.space(pool).total)) * GIB


class LocalServer:
    """One share server on this machine: its record in the ledger, its files and its daemons.

    A client that has one NFS handle can reach the whole file system. So each server has a file
    system of its own in each pool, in an image file, and those that a migration has brought. A
    disk is one of those or a foreign one.
    """

    def __init__(self, backend: LocalBackend, record: ServerRecord) -> None:
        self.record = record
        self.directory = backend.servers / record.key
        self._backend = backend

    def sibling(self, record: ServerRecord) -> "LocalServer":
        """Return another server of the same back end."""
        return LocalServer(self._backend, record)

    def own_disks(self) -> list[str]:
        """Return the disks of which the server has an image."""
        found = []
        for pool in files.children(self._backend.pools):
            found += [pool.name] if self.image(pool.name).exists() else []
            brought = sorted(pool.glob(f"{self.record.key}.+*.img"))
            found += [pool.name + image.name.split(".")[1] for image in brought]
        return found

    def space(self, disk: str) -> DiskSpace:
        return self._backend.space(pool_of_disk(disk))

    def image(self, disk: str) -> Path:
        tag = disk.removeprefix(pool := pool_of_disk(disk))
        return self._backend.pools / pool / ".".join(filter(None, [self.record.key, tag, "img"]))

    def await_unmounted(self, disk: str) -> None:
        """Wait until the kernel has let go of an image, which it does after the last unmount."""
        image = self.image(disk)
        programs.wait_for(lambda: not mounts.looped_files(image), f"{image} to be let go of", 120)

    def create_disk(self, pool: str) -> None:
        btrfs.make(self.image(pool), self._backend.image_size(pool))
        btrfs.start_quota(self.top(pool))

    def mount_point(self, disk: str) -> Path:
        return self.directory / "disks" / disk

    def top(self, disk: str) -> Path:
        """Return the top of a file system, which is mounted if need be."""
        if self.record.is_suspended:
            raise DriverError("The share server is stopped for the last step of its migration.")
        if not (point := self.mount_point(disk)).is_mount():
            btrfs.mount_top(self.record.foreign_disks.get(disk) or str(self.image(disk)), point)
        return point

    def path(self, subvolume: SubvolumePath) -> Path:
        return Path(subvolume.mounted_at or self.top(subvolume.disk) / subvolume.path)

    def link(self, entry: Entry, link: str) -> Path:
        """Return the directory of a link's checkpoints."""
        return self.top(entry.subvolume.disk) / LINKS / link

    def limited_disks(self) -> set[str]:
        """Return the disks that hold managed subvolumes, and so must enforce quotas."""
        return {e.subvolume.disk for e in self.record.entries if e.owner_id and not e.is_directory}

    def unmount_foreign_disks(self) -> None:
        for disk in self.record.foreign_disks:
            mounts.unmount_below(self.mount_point(disk))

    @contextmanager
    def mounting_temporarily(self) -> Iterator[None]:
        """Unmount again whatever disks the block had to mount in order to look at them."""
        mounted = set(mounts.below(self.directory))
        try:
            yield
        finally:
            for point in set(mounts.below(self.directory)) - mounted:
                mounts.unmount_below(point)

    def exports(self, protocol: str) -> list[Entry]:
        return [e for e in self.record.entries if e.exported and e.protocol == protocol]

    def daemon(self, program: str) -> psutil.Process | None:
        """Return the first process of a program in the namespace, whoever started it."""
        key, cache = (self.record.namespace, program), self._backend.daemon_cache
        if key in cache and daemons.is_alive(cache[key]):
            return cache[key]
        cache.pop(key, None)
        for process in namespaces.processes(self.record.namespace):
            with suppress(psutil.NoSuchProcess):
                parent = process.parent()
                if process.name() == program and not (parent and parent.name() == program):
                    return cache.setdefault(key, process)
        return None

    @contextmanager
    def paused(self, names: Collection[str]) -> Iterator[None]:
        """Suspend these programs' processes for the block. Their clients only wait."""

        def are_stopped() -> bool:
            running = [each for each in self._processes_of(names) if not daemons.is_stopped(each)]
            daemons.suspend(running)
            return not running  # smbd may have forked meanwhile, so look again.

        with pauses.counted():
            try:
                programs.wait_for(are_stopped, "the file servers to stand still", timeout=60)
                yield
            finally:
                self.resume(names)

    def resume(self, names: Collection[str]) -> None:
        for process in self._processes_of(names):
            with suppress(psutil.NoSuchProcess):
                process.resume()

    def _processes_of(self, names: Collection[str]) -> Iterator[psutil.Process]:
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
        options: Sequence[Argument] = (),
        supervisor: Sequence[Argument] = (),
    ) -> None:
        """Start a daemon in a sandbox in the server's namespace, and wait until it is `ready`.

        `supervisor` is a command prefix that runs outside the sandbox.
        """
        key = f"{self.record.key}/{log.stem}"
        self._backend.daemons.stop(key)  # An interrupted start may have left one behind.
        confined = [*sandbox.prefix(self.record.namespace, binds, links, options), *command]
        if supervisor:  # It is in the namespace, so that it is waited for when that is deleted.
            confined = [*namespaces.enter(self.record.namespace), *supervisor, *confined]
        self._backend.daemons.start(key, confined, log, ready)

    def launch_unconfined(
        self, name: str, command: Sequence[Argument], ready: Callable[[], object] = lambda: True
    ) -> None:
        """Start a daemon without a sandbox. It is in the namespace, and so ends with it."""
        inside = [*namespaces.enter(self.record.namespace), *command]
        log = self.directory / f"{name}.log"
        self._backend.daemons.start(f"{self.record.key}/{name}", inside, log, ready)

    def runs(self, name: str) -> bool:
        return self._backend.daemons.is_running(f"{self.record.key}/{name}")

    def stop_daemon(self, name: str) -> None:
        self._backend.daemons.stop(f"{self.record.key}/{name}")

    def stop_daemons(self) -> None:
        """End the daemons that Skerry started, with their sandboxes."""
        for key in self._backend.daemons.running():
            if key.startswith(f"{self.record.key}/"):
                self._backend.daemons.stop(key)

    def stop(self) -> None:
        namespaces.delete(self.record.namespace)
        cache = self._backend.daemon_cache
        for key in [key for key in list(cache) if key[0] == self.record.namespace]:
            del cache[key]
        mounts.unmount_below(self.directory)
