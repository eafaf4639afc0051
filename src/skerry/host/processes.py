"""Looking at a process that someone else may have started: its options, and its view of files."""

import errno
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MAX_LINKS = 40  # As in the kernel.


def named(program: str) -> Iterator[psutil.Process]:
    """Yield the machine's processes of a program, without the children that they forked."""
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if Path(f"/proc/{pid}/comm").read_bytes() == f"{program}\n".encode():
                parent = (process := psutil.Process(pid)).parent()
                if not (parent and parent.name() == program):
                    yield process


def option(process: psutil.Process, flag: str) -> str | None:
    """Return the value of a command-line option, whether or not it is a word of its own."""
    arguments = process.cmdline()
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        if argument.startswith(flag):
            return argument.removeprefix(flag).removeprefix("=") or following
    return None


def root(process: psutil.Process) -> Path:
    return Path(f"/proc/{process.pid}/root")


def resolve(top: Path, path: Path) -> Path:
    """Follow the links in an absolute path as a process whose root is `top` would.

    `Path.resolve` would follow an absolute link out of `top`. Parts that do not exist are kept.
    """
    resolved, rest, links = Path("/"), list(reversed(path.parts)), 0
    while rest:
        part = rest.pop()
        resolved = resolved.parent if part == ".." else resolved / part
        if (file := top / resolved.relative_to(resolved.anchor)).is_symlink() and file != top:
            if (links := links + 1) > _MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
            resolved = resolved.parent
            rest += reversed(file.readlink().parts)
    return Path("/", *resolved.parts[1:])
