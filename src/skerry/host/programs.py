"""Running other programs."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.host.log_summary import gist as gist

Argument = str | Path

# A user's PATH often lacks the directories that Debian keeps system programs in.
SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
ENVIRONMENT = {"PATH": SEARCH_PATH, "LC_ALL": "C.UTF-8"}
_CHUNK_BYTES = 1 << 20
_DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "KILL")


def find(program: str) -> str | None:
    return shutil.which(program, path=SEARCH_PATH)


@cache
def succeeds(*command: str) -> bool:
    """Try a harmless command once, to learn whether the installed program supports an option."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            env=ENVIRONMENT,
            start_new_session=True,
        )
    except FileNotFoundError:
        return False
    except subprocess.TimeoutExpired:
        raise _late(command[0], 60) from None
    return done.returncode == 0


def run(
    *command: Argument,
    stdin: str = "",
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
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            cwd=cwd,
            env={**ENVIRONMENT, **(environment or {})},
            start_new_session=True,  # Ctrl-C must not fail a step, which would roll work back.
        )
    except subprocess.TimeoutExpired:
        raise _late(name, timeout) from None
    if done.returncode not in accept:
        raise DriverError(f"{name} failed: {gist(done.stderr or done.stdout)}")
    return done.stdout


def output_of(*command: Argument, timeout: float) -> Iterator[bytes]:
    """Yield what a program prints, as it does."""
    with _piped(command, timeout, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        assert child.stdout
        while chunk := child.stdout.read(_CHUNK_BYTES):
            yield chunk


def feed(chunks: Iterable[bytes], *command: Argument, timeout: float) -> None:
    """Give a program its input, as that arrives."""
    with _piped(command, timeout, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        assert child.stdin
        with suppress(BrokenPipeError), child.stdin:  # Its status says why it stopped reading.
            for chunk in chunks:
                child.stdin.write(chunk)


@contextmanager
def _piped(
    command: Sequence[Argument], timeout: float, *, stdin: int, stdout: int
) -> Iterator[subprocess.Popen[bytes]]:
    name, began = Path(command[0]).name, time.monotonic()
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            tied_to_skerry(command),
            stdin=stdin,
            stdout=stdout,
            stderr=complaints,
            env=ENVIRONMENT,
            start_new_session=True,
        ) as child,
    ):
        alarm = threading.Timer(timeout, child.kill)
        alarm.daemon = True
        alarm.start()
        try:
            yield child
            child.wait()
        finally:
            alarm.cancel()
            child.kill()
        if child.returncode and time.monotonic() - began >= timeout:
            raise _late(name, timeout)
        if child.returncode:
            complaints.seek(0)
            raise DriverError(f"{name} failed: {gist(complaints.read().decode(errors='replace'))}")


def _late(name: str, timeout: float) -> DriverError:
    return DriverError(f"{name} did not finish within {timeout:g} seconds.")


def tied_to_skerry(command: Sequence[Argument]) -> list[Argument]:
    """Make a program die with Skerry, or it would race the step's second run after a restart.

    That takes the setpriv of util-linux, which macOS and Alpine lack. There `env` stands in, so
    that a missing program is reported in the same way.
    """
    return [*(_DIE_WITH_PARENT if succeeds(*_DIE_WITH_PARENT, "true") else ["env"]), *command]


def wait_for(condition: Callable[[], object], what: str, timeout: float = 30) -> None:
    """Poll for something that the kernel or a daemon gives no event for."""
    deadline, pause = time.monotonic() + timeout, 0.002
    while not condition():
        if time.monotonic() > deadline:
            raise DriverError(f"Waited {timeout:g} seconds in vain for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
