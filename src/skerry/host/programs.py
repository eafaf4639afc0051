"""Running other programs."""

import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any, TypedDict, Unpack

from skerry.core.errors import DriverError
from skerry.host.log_summary import gist as gist

Argument = str | Path

# A user's PATH often lacks the directories that Debian keeps system programs in.
SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
ENVIRONMENT = {"PATH": SEARCH_PATH, "LC_ALL": "C.UTF-8"}
_CHUNK_BYTES = 1 << 20
_DYING_SECONDS = 5
_DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "KILL")


class Place(TypedDict, total=False):
    cwd: Path
    environment: Mapping[str, str]


def find(program: str) -> str | None:
    return shutil.which(program, path=SEARCH_PATH)


@cache
def succeeds(*command: str) -> bool:
    """Try a harmless command once, to learn whether the installed program supports an option."""
    try:
        with started(command, 60, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as child:
            return child.wait(60) == 0
    except FileNotFoundError:
        return False


def run(
    *command: Argument,
    stdin: str = "",
    timeout: float = 60,
    cwd: Path | None = None,
    accept: Container[int] = (0,),
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a program and return its output, or raise `DriverError` with its error message."""
    with started(
        tied_to_skerry(command),
        timeout,
        command[0],
        environment,
        **dict.fromkeys(("stdin", "stdout", "stderr"), PIPE),
        encoding="utf-8",
        errors="replace",
        cwd=cwd,
    ) as child:
        printed, complaints = child.communicate(stdin, timeout)
    if child.returncode not in accept:
        raise DriverError(f"{Path(command[0]).name} failed: {gist(complaints or printed)}")
    return str(printed)


def capture(
    *command: Argument,
    stdin: bytes = b"",
    timeout: float = 60,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run a program, and return its status and its output byte for byte, even if it fails."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), PIPE)
    tied = tied_to_skerry(command)
    with started(tied, timeout, command[0], environment, cwd=cwd, **pipes) as child:
        printed, complaints = child.communicate(stdin, timeout)
    return subprocess.CompletedProcess(command, child.returncode, printed, complaints)


def output_of(
    *command: Argument, timeout: float, stdin: bytes = b"", **place: Unpack[Place]
) -> Iterator[bytes]:
    """Yield what a program prints, as it does. `stdin` must fit into a pipe."""
    with _piped(command, timeout, place, stdout=PIPE) as (child, ready):
        assert child.stdin
        assert child.stdout
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(stdin)
        while chunk := os.read(ready(child.stdout, select.POLLIN), _CHUNK_BYTES):
            yield chunk


def feed(
    chunks: Iterable[bytes], *command: Argument, timeout: float, **place: Unpack[Place]
) -> None:
    """Give a program its input, as that arrives."""
    with _piped(command, timeout, place, stdout=DEVNULL) as (child, ready):
        assert child.stdin
        os.set_blocking(child.stdin.fileno(), False)
        with suppress(BrokenPipeError), child.stdin:  # Its status says why it stopped reading.
            for chunk in chunks:
                rest = memoryview(chunk)
                while rest:
                    rest = rest[os.write(ready(child.stdin, select.POLLOUT), rest) :]


@contextmanager
def _piped(
    command: Sequence[Argument], timeout: float, place: Place, *, stdout: int
) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[IO[bytes], int], int]]]:
    """Yield the program, and a function that waits for one of its pipes until the deadline."""
    name, deadline = Path(command[0]).name, time.monotonic() + timeout

    def ready(pipe: IO[bytes], event: int) -> int:
        (poll := select.poll()).register(pipe, event)
        if (left := deadline - time.monotonic()) <= 0 or not poll.poll(left * 1000):
            raise subprocess.TimeoutExpired(name, timeout)
        return pipe.fileno()

    with tempfile.TemporaryFile() as complaints:
        pipes = {"stdin": PIPE, "stdout": stdout, "stderr": complaints}
        with started(tied_to_skerry(command), timeout, name, **place, **pipes) as child:
            yield child, ready
            child.wait(deadline - time.monotonic())
        if child.returncode:
            complaints.seek(0)
            raise DriverError(f"{name} failed: {gist(complaints.read().decode(errors='replace'))}")


@contextmanager
def started(
    command: Sequence[Argument],
    timeout: float,
    program: Argument | None = None,
    environment: Mapping[str, str] | None = None,
    **options: Any,
) -> Iterator[subprocess.Popen[Any]]:
    """Start a program, and kill it with its children if it still runs when the block ends.

    One that is stuck in the kernel, as on a hung mount, cannot die yet, and is left behind.
    """
    child = subprocess.Popen(
        command,
        env={**ENVIRONMENT, **(environment or {})},
        start_new_session=True,  # Ctrl-C must not fail a step, which would roll work back.
        **options,
    )
    try:
        yield child
    except subprocess.TimeoutExpired:
        name = Path(program or command[0]).name
        raise DriverError(f"{name} did not finish within {timeout:g} seconds.") from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a zombie.
                os.killpg(child.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):
                child.wait(_DYING_SECONDS)
        for pipe in filter(None, (child.stdin, child.stdout, child.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()


def tied_to_skerry(command: Sequence[Argument]) -> list[Argument]:
    """Make a program die with Skerry, or it would race the step's second run after a restart.

    That takes the setpriv of util-linux, which macOS and Alpine lack. There `env` stands in, so
    that a missing program is reported in the same way.
    """
    return [*(_DIE_WITH_PARENT if succeeds(*_DIE_WITH_PARENT, "true") else ["env"]), *command]


def wait_for(condition: Callable[[], object], what: str, timeout: float = 30) -> None:
    """Poll for something that the kernel or a daemon gives no event for."""
    began = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - began) > timeout:
            raise DriverError(f"Waited {timeout:g} seconds in vain for {what}.")
        time.sleep(min(max(0.002, waited / 10), 0.1))
