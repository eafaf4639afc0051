"""The program that runs Ganesha, and answers its `statfs` calls with each share's size and use.

usage: python -m skerry.share.drivers.btrfs.sizes.statfs SERVER_DIRECTORY COMMAND...
"""

import ctypes
import os
import struct
import sys
from functools import partial
from pathlib import Path

from skerry.host import btrfs, seccomp
from skerry.host.seccomp import FSTATFS, STATFS, Call
from skerry.share.drivers.btrfs.sizes.records import Record

_BTRFS = 0x9123683E
_STATFS = struct.Struct("QQQQQ80s")  # Its type, block size, blocks, free, available and the rest.
_libc = ctypes.CDLL(None, use_errno=True)


def answer(server: Path, call: Call) -> bool:
    """Fill in a call's result if it is about a share, and return whether it was."""
    # Ganesha 4 asks by path, and later versions by descriptor.
    path = call.path(0) if call.number == STATFS else call.file(0)
    real = ctypes.create_string_buffer(_STATFS.size)
    failed = _libc.statfs(os.fsencode(path), real)
    kind, block, _, _, available, rest = _STATFS.unpack(real.raw)
    if failed or kind != _BTRFS or not path.is_dir():
        return False
    quota, sized = btrfs.quota_group(btrfs.quota_directory(path)), Record.of(server, path).read()
    if not (size := sized.size if sized else quota.limit):
        return False
    free = min(max(0, (quota.limit or size) - quota.charge), size) // block
    call.write(1, _STATFS.pack(kind, block, size // block, free, min(free, available), rest))
    return True


if __name__ == "__main__":
    sys.exit(seccomp.supervise(sys.argv[2:], (STATFS, FSTATFS), partial(answer, Path(sys.argv[1]))))
