"""One run of restic: its input, its output, and giving up on a repository that stays away."""

import os
import re
import selectors
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from subprocess import PIPE
from typing import IO, cast

from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.programs import Argument

LONGEST_SECONDS = 14 * 24 * 3600  # A first backup of terabytes, over an office's line.
_SILENT_SECONDS = 3600
_CHUNK_BYTES = 1 << 20
_KEPT_LINES = 40
_RETRY = re.compile(r"(.*) returned error, retrying after \S+: (.*)")
# Another run has ended since the locks were listed. An old restic tries ten times, and goes on.
_RELEASED_LOCK = re.compile(r"Load\(<lock/.*(does not exist|no such file)")
_ADVICE = re.compile(r"\s*(Is there a repository|the `unlock` command|storage ID|github\.com/|/)")


class ResticFailed(DriverError):
    @property
    def is_locked(self) -> bool:
        return "is already locked" in str(self)


class _Complaints:
    """What restic writes to its standard error."""

    def __init__(self, retry_seconds: float) -> None:
        self._retry_seconds = retry_seconds
        self._lines: list[str] = []
        self._rest = b""
        self._first_tried: dict[str, float] = {}

    def add(self, chunk: bytes) -> None:
        """Raise once the same request has failed for too long. restic would try for 15 minutes."""
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        for line in (each.decode(errors="replace") for each in lines):
            if _RELEASED_LOCK.match(line):
                continue
            retry = _RETRY.fullmatch(line)
            if len(self._lines) == _KEPT_LINES:
                del self._lines[_KEPT_LINES // 2]
            self._lines.append(retry[2] if retry else line)
            if retry:
                now = time.monotonic()
                if now - self._first_tried.setdefault(retry[1], now) >= self._retry_seconds:
                    raise self.failure()

    def failure(self) -> ResticFailed:
        lines = (line for line in self._lines if not _ADVICE.match(line))
        return ResticFailed(programs.gist("\n".join(map(_without_json, lines))))


def run(
    command: Sequence[Argument],
    environment: Mapping[str, str],
    retry_seconds: float,
    tick: Callable[[int], None],
    *,
    cwd: Path | None = None,
    feed: Iterable[bytes] = (),
) -> Iterator[bytes]:
    """Yield what restic prints, and call `tick` at least once a second.

    An old restic restores in silence, so `tick` is told how many bytes it has written meanwhile.

    If `feed` raises, restic is killed before its input ends, so it stores no truncated file.
    """
    complaints, chunks, unsent = _Complaints(retry_seconds), filter(None, feed), memoryview(b"")
    began = heard = time.monotonic()
    written = 0
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), PIPE)
    tied = programs.tied_to_skerry(command)
    with (
        programs.started(tied, LONGEST_SECONDS, "restic", environment, cwd=cwd, **pipes) as child,
        selectors.DefaultSelector() as selector,
    ):
        stdin, stdout, stderr = cast("list[IO[bytes]]", [child.stdin, child.stdout, child.stderr])

        def close(pipe: IO[bytes]) -> None:
            selector.unregister(pipe)
            pipe.close()

        os.set_blocking(stdin.fileno(), False)
        selector.register(stdin, selectors.EVENT_WRITE, stdin)
        for pipe in (stdout, stderr):
            selector.register(pipe, selectors.EVENT_READ, pipe)
        while not (stdout.closed and stderr.closed):
            ready = selector.select(1)
            # Renewing its lock is no sign of life.
            if not ready and (total := _bytes_written(child.pid)) > written + _CHUNK_BYTES:
                written, heard = total, time.monotonic()
            for key, _ in ready:
                heard = time.monotonic()
                if key.data is stdin:
                    unsent = unsent or memoryview(next(chunks, b""))
                    if not (unsent and (sent := _write(key.fd, unsent))):
                        close(stdin)
                    else:
                        unsent = unsent[sent:]
                elif not (chunk := os.read(key.fd, _CHUNK_BYTES)):
                    close(key.data)
                elif key.data is stdout:
                    yield chunk
                else:
                    complaints.add(chunk)
            tick(written)
            now = time.monotonic()
            if now - heard > _SILENT_SECONDS or now - began > LONGEST_SECONDS:
                raise ResticFailed(f"restic did not finish within {now - began:.0f} seconds.")
        if child.wait(60):
            raise complaints.failure()


def _bytes_written(pid: int) -> int:
    """Return what a process has written so far, or 0 if the kernel does not count that."""
    try:
        counters = Path(f"/proc/{pid}/io").read_text().split()
    except OSError:
        return 0
    return int(counters[counters.index("wchar:") + 1])


def _write(descriptor: int, data: memoryview) -> int:
    try:
        return os.write(descriptor, data)
    except BrokenPipeError:  # Its status says why it stopped reading.
        return 0


def _without_json(line: str) -> str:
    """Return the texts of a line of JSON, in which newer versions of restic report errors."""
    if not line.startswith('{"message_type"'):
        return line
    texts = re.findall(r'"(?:item|message)":"((?:[^"\\]|\\.)*)"', line)
    return ": ".join(text.partition("\\nIs there")[0].replace("\\n", " ") for text in texts)
