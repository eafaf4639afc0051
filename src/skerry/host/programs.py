"""Running other programs."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import IO

from skerry.core.errors import DriverError

Argument = str | Path

# A user's PATH often lacks the directories that Debian keeps system programs in.
SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
ENVIRONMENT = {"PATH": SEARCH_PATH, "LC_ALL": "C.UTF-8"}


def find(program: str) -> str | None:
    return shutil.which(program, path=SEARCH_PATH)


def run(
    *command: Argument,
    stdin: str | IO[bytes] = "",
    timeout: float = 60,
    cwd: Path | None = None,
    accept: Container[int] = (0,),
    environment: Mapping[str, str] | None = None,
) -> str:
    """Return what the program printed, or raise with what it complained of."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            tied_to_skerry(command),
            input=stdin if isinstance(stdin, str) else None,
            stdin=None if isinstance(stdin, str) else stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            cwd=cwd,
            env={**ENVIRONMENT, **(environment or {})},
            start_new_session=True,  # Ctrl-C must not fail a step, which would roll work back.
        )
    except subprocess.TimeoutExpired:
        raise DriverError(f"{name} did not finish within {timeout:g} seconds.") from None
    if done.returncode not in accept:
        raise DriverError(f"{name} failed: {gist(done.stderr or done.stdout)}")
    return done.stdout


def tied_to_skerry(command: Sequence[Argument]) -> list[Argument]:
    """Make a program die with Skerry, or it would race the step's second run after a restart."""
    return ["setpriv", "--pdeathsig", "KILL", *command]


def gist(output: str) -> str:
    """Return the end of a program's output as one sentence."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return ("; ".join(lines[-3:])[-500:] or "it gave no reason").rstrip(".") + "."


def wait_for(condition: Callable[[], object], what: str, timeout: float = 30) -> None:
    """Poll for something that the kernel or a daemon gives no event for."""
    deadline, pause = time.monotonic() + timeout, 0.002
    while not condition():
        if time.monotonic() > deadline:
            raise DriverError(f"Waited {timeout:g} seconds in vain for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
