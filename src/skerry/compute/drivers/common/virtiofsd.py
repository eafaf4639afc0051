"""A guest's shared directories: one virtiofsd for each, in a sandbox that holds only that one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from skerry.compute.drivers.protocol import SharedDirectory
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import mount_namespaces, programs, sandbox
from skerry.host.daemons import Daemons

# Debian 13 has the first, in the package virtiofsd. Debian 12 has the second, with QEMU.
_PROGRAMS = (Path("/usr/libexec/virtiofsd"), Path("/usr/lib/qemu/virtiofsd"))
_SOCKETS = Path("virtiofs")  # Below the guest's directory.


def find_program() -> Path | None:
    return next((path for path in _PROGRAMS if path.exists()), None)


def can_migrate() -> bool:
    program = find_program()
    return program is not None and "migrate-precopy" in _features(program, program.stat().st_mtime)


def socket(number: int) -> Path:
    """Return a socket's path below the guest's directory."""
    return _SOCKETS / str(number) / "vhost.sock"


def start(
    daemons: Daemons, guest_id: str, directory: Path, shares: Sequence[SharedDirectory]
) -> None:
    """Start a guest's daemons. Each exits by itself when the QEMU that connects to it does."""
    stop(daemons, guest_id, directory)
    for number, share in enumerate(shares):
        if (program := find_program()) is None:
            raise DriverError("The server has a share, and its host lacks virtiofsd.")
        (path := directory / socket(number)).parent.mkdir(parents=True)
        empty = ("--tmpfs", "/share", "--remount-ro", "/share")
        command = [
            *("bwrap", "--unshare-net", *sandbox.SYSTEM),
            *(("--bind", str(share.path), "/share") if share.path else empty),
            *("--bind", str(path.parent), "/socket"),
            *(str(program), f"--socket-path=/socket/{path.name}", "-o", "source=/share"),
            *("-o", "xattr", "-o", "modcaps=-mknod"),
            # A file may be renamed between the start of a migration and the guest's pause.
            *(["--migration-confirm-paths"] if can_migrate() else []),
        ]
        daemons.start(f"{guest_id}/{number}", command, _log(directory, number), path.exists)
        path.chmod(0o666)  # Under libvirt, QEMU has given up root before it connects.


def provide(daemons: Daemons, guest_id: str, directories: Sequence[Path]) -> None:
    """Replace the empty directory that each daemon of an incoming guest was started with.

    QEMU needs the daemons from its start, but a share's last copy is made only in the guest's
    pause. virtiofsd serves its root directory, and opens that when the guest's state arrives.
    """
    running = daemons.running()
    for number, directory in enumerate(directories):
        if (daemon := _sandboxed(running.get(f"{guest_id}/{number}", ()))) is None:
            raise DriverError("The guest's virtiofsd is not running.")
        mount_namespaces.replace_root(daemon.pid, directory)


@contextmanager
def explaining_migration(directory: Path, shares: int) -> Iterator[None]:
    """Name the usual cause of a failure, of which QEMU knows nothing."""
    sizes = {log: log.stat().st_size for log in (_log(directory, each) for each in range(shares))}
    try:
        yield
    except DriverError:
        news = (files.tail(log, log.stat().st_size - size) for log, size in sizes.items())
        if any(b"Failed to serialize inode" in each for each in news):
            raise DriverError(
                "The guest holds a file that has been deleted from its share, and so is in no copy."
            ) from None
        raise


def stop(daemons: Daemons, guest_id: str, directory: Path) -> None:
    for each in files.children(directory / _SOCKETS):
        daemons.stop(f"{guest_id}/{each.name}")
    files.remove_tree(directory / _SOCKETS)


def guests(daemons: Daemons) -> set[str]:
    return {key.partition("/")[0] for key in daemons.running()}


def _sandboxed(processes: Sequence[psutil.Process]) -> psutil.Process | None:
    """Pick the process that serves the files. The others are its parents."""
    with suppress(psutil.NoSuchProcess):
        for each in processes:
            if each.name() == "virtiofsd" and not each.children():
                return each
    return None


def _log(directory: Path, number: int) -> Path:
    return directory / f"virtiofsd{number}.log"


@cache
def _features(program: Path, _modified: float) -> list[str]:
    """`_modified` is only in the cache's key, so that an upgrade is noticed."""
    return list(json.loads(programs.run(program, "--print-capabilities")).get("features", ()))
