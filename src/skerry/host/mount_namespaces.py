"""Adding a mount to another process's mount namespace, and removing one.

`mount --bind` would need the source to be visible there, and a sandbox hides it. So a thread of
its own enters the namespace. That thread finds the other process's files under every path, and so
it must import nothing and run no program.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from skerry.core.errors import DriverError

_OPEN_TREE, _MOVE_MOUNT = 428, 429  # The same on every architecture.
_AT_FDCWD, _OPEN_TREE_CLONE, _MOVE_MOUNT_F_EMPTY_PATH = -100, 1, 4
_CLONE_FS, _CLONE_NEWNS, _MNT_DETACH, _MS_PRIVATE = 0x200, 0x20000, 2, 0x40000
_TIMEOUT_SECONDS = 60
_ROOT = Path("/")
_libc = ctypes.CDLL(None, use_errno=True)


def add(pid: int, source: Path, point: Path) -> None:
    """Make a directory or a file appear there."""

    def mount() -> None:
        is_directory = source.is_dir()
        with _tree(source) as tree, _inside(pid):
            if is_directory:
                point.mkdir(parents=True, exist_ok=True)
            else:
                os.close(os.open(point, os.O_CREAT | os.O_NONBLOCK, 0o666))
            _attach(tree, point)

    _on_own_thread(mount, f"mount {source.name} for process {pid}")


def remove(pid: int, point: Path) -> None:
    def unmount() -> None:
        with _inside(pid):
            _checked(_libc.umount2(os.fsencode(point), _MNT_DETACH))
            with suppress(OSError):
                point.rmdir()

    _on_own_thread(unmount, f"unmount {point.name} for process {pid}")


def replace_root(pid: int, source: Path) -> None:
    """Replace an empty root directory. A mount on top of it would go unseen."""

    def replace() -> None:
        with _tree(source) as tree, _inside(pid):
            if os.path.samestat(os.fstat(tree), _ROOT.stat()):
                return
            if any(_ROOT.iterdir()):  # The wrong process could be in the machine's own namespace.
                raise DriverError("The root directory that was to be replaced is not empty.")
            _attach(tree, _ROOT)
            os.fchdir(tree)
            # A shared mount cannot be the root.
            _checked(_libc.mount(None, b".", None, _MS_PRIVATE, None))
            _checked(_libc.pivot_root(b".", b"."))
            _checked(_libc.umount2(b".", _MNT_DETACH))  # The former root.

    _on_own_thread(replace, f"make {source.name} the root directory of process {pid}")


def _on_own_thread(work: Callable[[], object], action: str) -> None:
    def alone() -> None:
        # Threads otherwise share their root and their directory.
        _checked(_libc.unshare(_CLONE_FS))
        work()

    thread = ThreadPoolExecutor(1, "mount")
    try:
        thread.submit(alone).result(_TIMEOUT_SECONDS)
    except TimeoutError:
        raise DriverError(f"Could not {action} within {_TIMEOUT_SECONDS} seconds.") from None
    except OSError as error:
        raise DriverError(f"Could not {action}: {error.strerror}.") from None
    finally:
        thread.shutdown(wait=False)


@contextmanager
def _inside(pid: int) -> Iterator[None]:
    with Path("/proc/self/ns/mnt").open("rb") as own, Path(f"/proc/{pid}/ns/mnt").open("rb") as its:
        _checked(_libc.setns(its.fileno(), _CLONE_NEWNS))
        try:
            yield
        finally:
            _checked(_libc.setns(own.fileno(), _CLONE_NEWNS))


@contextmanager
def _tree(source: Path) -> Iterator[int]:
    """Yield a copy of the mount at a path, which is attached nowhere."""
    flags = _OPEN_TREE_CLONE | os.O_CLOEXEC
    tree = _checked(_libc.syscall(_OPEN_TREE, _AT_FDCWD, os.fsencode(source), flags))
    try:
        yield tree
    finally:
        os.close(tree)


def _attach(tree: int, point: Path) -> None:
    to = (_AT_FDCWD, os.fsencode(point))
    _checked(_libc.syscall(_MOVE_MOUNT, tree, b"", *to, _MOVE_MOUNT_F_EMPTY_PATH))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
