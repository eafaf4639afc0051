"""A program that mounts a directory into another process's mount namespace.

`mount --bind` would need the source to be visible there, and a sandbox hides it.

usage: graft.py PID SOURCE TARGET
"""

import ctypes
import os
import sys
from pathlib import Path

_OPEN_TREE, _MOVE_MOUNT = 428, 429  # The same on every architecture.
_AT_FDCWD, _OPEN_TREE_CLONE, _MOVE_MOUNT_F_EMPTY_PATH, _CLONE_NEWNS = -100, 1, 4, 0x20000


def _checked(result: int) -> int:
    if result < 0:
        sys.exit(os.strerror(ctypes.get_errno()))
    return result


def _graft(pid: str, source: bytes, target: bytes) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    tree = _checked(libc.syscall(_OPEN_TREE, _AT_FDCWD, source, _OPEN_TREE_CLONE))
    _checked(libc.setns(os.open(f"/proc/{pid}/ns/mnt", os.O_RDONLY), _CLONE_NEWNS))
    Path(os.fsdecode(target)).mkdir(parents=True, exist_ok=True)
    _checked(libc.syscall(_MOVE_MOUNT, tree, b"", _AT_FDCWD, target, _MOVE_MOUNT_F_EMPTY_PATH))


if __name__ == "__main__":
    _graft(sys.argv[1], os.fsencode(sys.argv[2]), os.fsencode(sys.argv[3]))
