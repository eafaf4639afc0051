"""Disks that are encrypted in the format LUKS 1, which QEMU reads and writes by itself."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from skerry.core.errors import DriverError
from skerry.host import programs

_MAGIC = b"LUKS\xba\xbe\0\1"
_PAYLOAD_OFFSET = slice(104, 108)  # In the header. It counts sectors.
_SECTOR = 512
_ITER_TIME = "iter-time=10"  # Milliseconds. A passphrase is random, so a slow hash adds nothing.
_TIMING_ATTEMPTS = 5


class Key(Struct, frozen=True, kw_only=True):
    id: str
    algorithm: str  # QEMU's name for the cipher, which is used in XTS mode: "aes-256".
    passphrase: str

    def __repr__(self) -> str:
        """Keep the passphrase out of logs and tracebacks."""
        return f"Key({self.id})"


def create(path: Path, size: int, key: Key) -> None:
    """Make a sparse encrypted disk. What has never been written reads as noise."""
    cipher = f"cipher-alg={key.algorithm},cipher-mode=xts,ivgen-alg=plain64"
    with secret("key", key) as given:
        options = f"key-secret=key,{cipher},{_ITER_TIME}"
        _set_passphrase("create", "--object", given, "-f", "luks", "-o", options, path, str(size))


def change_key(path: Path, old: Key, new: Key) -> None:
    """Replace a disk's passphrase. Only its header changes."""
    with secret("old", old) as given_old, secret("new", new) as given_new:
        amend = ("amend", "--object", given_old, "--object", given_new, "--image-opts")
        add, drop = f"state=active,new-secret=new,{_ITER_TIME}", "state=inactive,old-secret=old"
        _set_passphrase(*amend, image_options(path, "old"), "-o", add)
        programs.run("qemu-img", *amend, image_options(path, "new"), "-o", drop)


def header_size(path: Path, key: Key | None) -> int:
    """Return how many bytes of a file come before the disk. A plain disk has none."""
    if key is None:
        return 0
    with path.open("rb") as file:
        header = file.read(_SECTOR)
    if not header.startswith(_MAGIC):
        raise DriverError("The encrypted disk has lost its LUKS header.")
    return int.from_bytes(header[_PAYLOAD_OFFSET]) * _SECTOR


def disk_size(path: Path, key: Key | None) -> int:
    """Return the size that a disk's user sees."""
    return path.stat().st_size - header_size(path, key)


@contextmanager
def secret(name: str, key: Key) -> Iterator[str]:
    """Yield an object that gives a passphrase to a QEMU program which starts within the block.

    The program reads it from this process's memory, so it is in no file and no command line.
    """
    with os.fdopen(os.memfd_create("passphrase"), "wb", buffering=0) as file:
        file.write(key.passphrase.encode())
        path = Path("/proc/self").resolve() / "fd" / str(file.fileno())
        yield json.dumps({"qom-type": "secret", "id": name, "file": str(path)})


def image_options(path: Path, secret_name: str) -> str:
    return f"driver=luks,key-secret={secret_name},file.filename={str(path).replace(',', ',,')}"


def _set_passphrase(*arguments: str | Path) -> None:
    """QEMU first times its hash, and gives up if a round was too quick for the kernel's clock."""
    for attempts_left in reversed(range(_TIMING_ATTEMPTS)):
        try:
            programs.run("qemu-img", *arguments, timeout=600)
            return
        except DriverError as error:
            if not attempts_left or "accurate CPU usage" not in str(error):
                raise
