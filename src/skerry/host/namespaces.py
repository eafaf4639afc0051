"""Named network namespaces."""

import ctypes
import json
import os
import re
import socket
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from skerry.core import files
from skerry.host import daemons, programs

T = TypeVar("T")

_DIRECTORY = Path("/run/netns")
_CLONE_NEWNET = 0x40000000


def is_valid(name: str) -> bool:
    """Whether a name that an administrator chose is safe in a path and in a batch for `ip`."""
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]{0,99}", name))


def names(prefix: str) -> list[str]:
    return [path.name for path in files.children(_DIRECTORY) if path.name.startswith(prefix)]


def exists(name: str) -> bool:
    # A reboot leaves the bare file behind where /run is not a tmpfs, and so can a crash.
    return os.path.ismount(_DIRECTORY / name)


def create(name: str) -> None:
    if not exists(name):
        (_DIRECTORY / name).unlink(missing_ok=True)
        programs.run("ip", "netns", "add", name)


def delete(name: str) -> None:
    """End every process in a namespace, and remove it."""
    if exists(name):
        daemons.terminate(processes(name))
        programs.run("ip", "netns", "delete", name)
    (_DIRECTORY / name).unlink(missing_ok=True)


def processes(name: str) -> list[psutil.Process]:
    found = []
    with suppress(FileNotFoundError):
        wanted = file_of(name).stat()
        for pid in psutil.pids():
            with suppress(psutil.NoSuchProcess, OSError):
                if os.path.samestat(Path(f"/proc/{pid}/ns/net").stat(), wanted):
                    found.append(psutil.Process(pid))
    return found


def file_of(name: str) -> Path:
    return _DIRECTORY / name


def enter(name: str) -> list[str]:
    """Return a command prefix that enters a namespace.

    `ip netns exec` is not used, because it would copy every mount and so keep each one busy.
    """
    return ["nsenter", f"--net={file_of(name)}"]


def call_in(name: str, function: Callable[[], T]) -> T:
    """Call a function on a thread that is in a namespace. A socket that it opens stays there."""

    def inside() -> T:
        with file_of(name).open() as file:
            if ctypes.CDLL(None, use_errno=True).setns(file.fileno(), _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return function()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(inside).result()


def configure(name: str | None, *commands: str, ip_version: int | None = None) -> None:
    """Run `ip` commands in one go. They must hold no text that a user wrote."""
    family = [f"-{ip_version}"] if ip_version else []
    programs.run(*_ip(name), *family, "-batch", "-", stdin="\n".join(commands))


def replace_rules(name: str, lines: Iterable[str]) -> None:
    """Swap all nftables rules at once. They must hold no text that a user wrote."""
    load_rules(name, ["flush ruleset", *lines])


def load_rules(name: str | None, lines: Iterable[str]) -> None:
    """Run nftables commands as one transaction. They must hold no text that a user wrote."""
    prefix = [] if name is None else enter(name)
    programs.run(*prefix, "nft", "--file", "-", stdin="\n".join([*lines, ""]))


def switch_on(name: str, *switches: str) -> None:
    """Set kernel parameters below /proc/sys/net to 1."""
    programs.run(*enter(name), "tee", *(f"/proc/sys/net/{each}" for each in switches), stdin="1")


def links(name: str) -> dict[str, dict[str, Any]]:
    """Return a namespace's interfaces by name, as `ip` describes them."""
    return {link["ifname"]: link for link in describe(name, "link")}


def link_names(name: str) -> set[str]:
    """This runs no program, and so takes a tenth of the time of `links`."""
    try:
        return {link for _, link in call_in(name, socket.if_nameindex)} if exists(name) else set()
    except FileNotFoundError:  # It has just been deleted.
        return set()


def describe(name: str | None, *subject: str) -> list[dict[str, Any]]:
    if name is not None and not exists(name):
        return []
    return list(json.loads(programs.run(*_ip(name), "-json", *subject) or "[]"))


def _ip(name: str | None) -> list[str]:
    """Run `ip` in a namespace, or in Skerry's own if that is None."""
    return ["ip"] if name is None else ["ip", "-netns", name]
