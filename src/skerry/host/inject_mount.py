"""A program that adds a mount to another process's mount namespace, or removes one.

`mount --bind` would need the source to be visible there, and a sandbox hides it. With the target
"/", the source becomes the root directory of the namespace's processes, if that is an empty one.
It does without pathlib and contextlib, whose import would be a third of its time.

usage: inject_mount.py PID TARGET [SOURCE]
"""

import ctypes
import os
import sys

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


def _open_tree(source: str) -> int:
    return _checked(_libc.syscall(_OPEN_TREE, _AT_FDCWD, os.fsencode(source), _OPEN_TREE_CLONE))


def _attach(tree: int, target: str) -> None:
    to = (_AT_FDCWD, os.fsencode(target))
    _checked(_libc.syscall(_MOVE_MOUNT, tree, b"", *to, _MOVE_MOUNT_F_EMPTY_PATH))


def _add_mount(pid: str, target: str, source: str) -> None:
    tree, is_directory = _open_tree(source), os.path.isdir(source)
    _enter(pid)
    if is_directory:
        os.makedirs(target, exist_ok=True)
    else:
        os.close(os.open(target, os.O_CREAT, 0o666))
    _attach(tree, target)


def _replace_root(pid: str, source: str) -> None:
    """A mount on top of a process's root directory would go unseen."""
    tree, root = _open_tree(source), "/"
    _enter(pid)
    if os.path.samestat(os.fstat(tree), os.stat(root)):
        return
    if os.listdir(root):  # The wrong process could be in the machine's own namespace.
        sys.exit("The root directory that was to be replaced is not empty.")
    _attach(tree, root)
    os.fchdir(tree)
    _checked(_libc.mount(None, b".", None, _MS_PRIVATE, None))  # A shared one cannot be the root.
    _checked(_libc.pivot_root(b".", b"."))
    _checked(_libc.umount2(b".", _MNT_DETACH))  # The former root.


def _remove_mount(pid: str, target: str) -> None:
    _enter(pid)
    _checked(_libc.umount2(os.fsencode(target), _MNT_DETACH))
    try:
        os.rmdir(target)
    except OSError:
        pass


if __name__ == "__main__":
    if sys.argv[2] == "/":
        _replace_root(sys.argv[1], sys.argv[3])
    elif sys.argv[3:]:
        _add_mount(sys.argv[1], sys.argv[2], sys.argv[3])
    else:
        _remove_mount(sys.argv[1], sys.argv[2])
