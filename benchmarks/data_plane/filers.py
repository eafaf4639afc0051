"""What is asked of either file server, and the client that looks at the outcome."""

import os
import secrets
import subprocess
from functools import partial
from pathlib import Path
from typing import Protocol

from benchmarks import footprint, timing
from benchmarks.client import TIMEOUT, Failed
from benchmarks.data_plane import writer
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import btrfs, interfaces, namespaces, programs
from tests.share.file_clients import nfs_url, smbclient

_STORED = "stored"
_MIB = 2**20


class FileClient:
    def __init__(self, namespace: str) -> None:
        self.ip = interfaces.read(namespace).ips[0]
        self._namespace, self._enter = namespace, namespaces.enter(namespace)

    def await_access(self, export: str) -> None:
        timing.until(lambda: self._can_list(export), f"access to {export}")

    def require_refusal(self, export: str) -> None:
        if self._can_list(export):
            raise Failed(f"{export} can be read without a rule.")

    def read_stored(self, export: str) -> float:
        command = [*self._enter, "nfs-cat", nfs_url(export, _STORED)]
        return timing.seconds(
            lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=TIMEOUT)
        )

    def write(self, export: str, subvolume: Path, mib: int) -> float:
        """Fill a new file, and return the seconds until it is on the disk."""
        (file := subvolume / secrets.token_hex(4)).touch()
        address, _, path = export.partition(":")
        fill = partial(writer.write, address, f"{path}/{file.name}", mib)
        seconds = namespaces.call_in(self._namespace, lambda: timing.seconds(fill))
        _discard(file, mib * _MIB)
        return seconds

    def put(self, export: str, subvolume: Path, source: Path) -> float:
        """Copy a file by SMB, and return the seconds until it is on the disk."""
        file = subvolume / secrets.token_hex(4)

        def copy() -> None:
            command = ("--command", f"put {source.name} {file.name}")
            programs.run(*self._enter, *smbclient(export, None), *command, cwd=source.parent)
            files.sync(file)

        seconds = timing.seconds(copy)
        _discard(file, source.stat().st_size)
        return seconds

    def _can_list(self, export: str) -> bool:
        try:
            programs.run(*self._enter, "nfs-ls", nfs_url(export, ""))
        except DriverError:
            return False
        return True


class Filer(Protocol):
    """Each call is about the newest server, and the newest share or snapshot there."""

    client: FileClient

    def new_server(self) -> None:
        """Have the next share go to a server that does not exist yet."""

    def add_share(self, *, allowed: bool) -> str:
        """Return its export path."""

    def allow(self) -> None: ...

    def fill_to(self, shares: int) -> None: ...

    def store(self, mib: int) -> None:
        """Add a share that holds one file of this size."""

    def read_stored(self) -> float: ...

    def write(self, mib: int) -> float: ...

    def add_smb_share(self) -> None:
        """Add a share to which the client may write."""

    def put(self, source: Path) -> float: ...

    def snapshot(self) -> None: ...

    def clone(self) -> None: ...

    def memory(self) -> float: ...


def write_random(path: Path, mib: int) -> None:
    with path.open("wb") as file:
        for _ in range(mib):
            file.write(os.urandom(_MIB))
    files.sync(path)


def store_in(subvolume: Path, mib: int) -> None:
    """Write beside the server."""
    write_random(subvolume / _STORED, mib)
    btrfs.commit(subvolume)


def _discard(file: Path, size: int) -> None:
    if (stored := file.stat().st_size) != size:
        raise Failed(f"Of {size} bytes that were written, {stored} have arrived.")
    os.truncate(file, 0)
    btrfs.commit(file.parent)


def memory_of(namespace: str) -> float:
    return footprint.memory_mib(namespaces.processes(namespace))
