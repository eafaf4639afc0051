"""Measuring and deleting all that is below a directory. Neither goes on into another mount."""

from collections.abc import Callable, Mapping
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import mounts, programs

_SECONDS = 24 * 3600
_BRIEF_SECONDS, _TIMED_OUT = 30, 124


def usage(directory: Path, *, with_holes: bool = False) -> int:
    """Return the bytes that the files take on their disk, or would if their holes were filled."""
    unit = "--bytes" if with_holes else "--block-size=1"
    # du ends with 1 if a client removes a file while it counts, and still prints the sum.
    command = ("du", "--summarize", "--one-file-system", unit, "--", directory)
    if not (printed := programs.run(*command, timeout=_SECONDS, accept=(0, 1))):
        raise DriverError(f"The directory {directory} cannot be measured.")
    return int(printed.split()[0])


def brief_usage(run: Callable[..., str], directories: Mapping[str, Path | str]) -> dict[str, int]:
    """Measure those that can be counted in half a minute each, on the machine that `run` is for."""
    count = ("du", "--summarize", "--one-file-system", "--block-size=1", "--")
    command = ("timeout", str(_BRIEF_SECONDS), *count)
    printed = {
        key: run(*command, directory, timeout=2 * _BRIEF_SECONDS, accept=(0, 1, _TIMED_OUT))
        for key, directory in directories.items()
    }
    return {key: int(text.split()[0]) for key, text in printed.items() if text}


def remove(directory: Path) -> None:
    """Delete a directory. Of one that a file system is mounted on, delete only what is in it."""
    is_mount_point = directory in mounts.below(directory)
    keep = ("-mindepth", "1") if is_mount_point else ()
    programs.run("find", directory, "-xdev", *keep, "-delete", timeout=_SECONDS)
    files.sync(directory if is_mount_point else directory.parent)
