"""Writing a file over NFSv4.0 (RFC 7530), because libnfs cannot write large ones."""

import os
import socket
import struct

from benchmarks.client import TIMEOUT, Failed
from skerry.share.drivers.btrfs import probes
from skerry.share.drivers.btrfs.nfs.probe import compound, numbers, opaque, path_to

_COMMIT, _WRITE, _UNSTABLE = 5, 38, 0
_MIB = 1 << 20
_NO_STATE = bytes(16)  # With this state id, the file need not be opened.


def write(address: str, path: str, mib: int) -> None:
    """Write to a file that exists, 1 MiB at a time, and then commit it."""
    data = opaque(os.urandom(_MIB))
    with socket.create_connection((address, 2049), TIMEOUT) as opened:

        def ask(step: bytes) -> None:
            opened.sendall(compound([*path_to(path), step]))
            if status := struct.unpack_from(">I", probes.receive(opened), 24)[0]:
                raise Failed(f"Writing {path} failed with NFS error {status}.")

        for number in range(mib):
            ask(numbers(_WRITE) + _NO_STATE + struct.pack(">QI", number * _MIB, _UNSTABLE) + data)
        ask(numbers(_COMMIT, 0, 0, 0))
