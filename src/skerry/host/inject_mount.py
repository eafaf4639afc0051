"""A program that adds a mount to another process's mount namespace, or removes one.

`mount --bind` would need the source to be visible there, and a sandbox hides it. With the target
"/", the source becomes the root directory of the namespace's processes, if that is an empty one.

usage: inject_mount.py PID TARGET [SOURCE]
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

_OPEN_TREE, _MOVE_MOUNT = 428, 429  # The same on every architecture.
_AT_FDCWD, _OPEN_TREE_CLONE, _MOVE_MOUNT_F_EMPTY_PATH = -100, 1, 4
_CLONE_NEWNS, _MNT_DETACH, _MS_PRIVATE = 0x20000, 2, 0x40000
_libc = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        sys.exit(os.strerror(ctypes.get_errno()))
    return result


def _enter(pid: str) -> None:
    _checked(_libc.setns(os.open(f"/proc/{pid}/ns/mnt", os.O_RDONLY), _CLONE_NEWNS))


def _open_tree(source: Path) -> int:
    return _checked(_libc.syscall(_OPEN_TREE, _AT_FDCWD, bytes(source), _OPEN_TREE_CLONE))


def _attach(tree: int, target: Path) -> None:
    to = (_AT_FDCWD, bytes(target))
    _checked(_libc.syscall(_MOVE_MOUNT, tree, b"", *to, _MOVE_MOUNT_F_EMPTY_PATH))


def _add_mount(pid: str, target: Path, source: Path) -> None:
    tree, is_directory = _open_tree(source), source.is_dir()
    _enter(pid)
    if is_directory:
        target.mkdir(parents=True, exist_ok=True)
    else:
        target.touch()
    _attach(tree, target)


def _replace_root(pid: str, source: Path) -> None:
    """A mount on top of a process's root directory would go unseen."""
    tree, root = _open_tree(source), Path("/")
    _enter(pid)
    if os.path.samestat(os.fstat(tree), root.stat()):
        return
    if any(root.iterdir()):  # The wrong process could be in the machine's own namespace.
        sys.exit("The root directory that was to be replaced is not empty.")
    _attach(tree, root)
    os.fchdir(tree)
    _checked(_libc.mount(None, b".", None, _MS_PRIVATE, None))  # A shared one cannot be the root.
    _checked(_libc.pivot_root(b".", b"."))
    _checked(_libc.umount2(b".", _MNT_DETACH))  # The former root.


def _remove_mount(pid: str, target: Path) -> None:
    _enter(pid)
    _checked(_libc.umount2(bytes(target), _MNT_DETACH))
    with suppress(OSError):
        target.rmdir()


if __name__ == "__main__":
    if sys.argv[2] == "/":
        _replace_root(sys.argv[1], Path(sys.argv[3]))
    elif sys.argv[3:]:
        _add_mount(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        _remove_mount(sys.argv[1], Path(sys.argv[2]))
