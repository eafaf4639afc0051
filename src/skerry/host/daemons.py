"""Long-lived programs, which outlive Skerry and are found again by the next one.

A daemon carries its name in its environment from its first instant. So no crash can come between
starting a daemon and recording it, and a reused process id cannot be mistaken for one.
"""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path

import psutil

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.programs import Argument

_MARK = "SKERRY_DAEMON"
_EXIT_SECONDS = 10
_LOG_BYTES = 1 << 16


class Daemons:
    """The daemons of one family, such as a host's guests, each under a key."""

    def __init__(self, family: str) -> None:
        self._prefix = f"{family}/"
        self._seen: dict[str, psutil.Process] = {}

    def start(
        self,
        key: str,
        command: Sequence[Argument],
        log: Path,
        ready: Callable[[], object],
        timeout: float = 30,
    ) -> None:
        """Start a daemon in its log's directory, and return once it is ready.

        A daemon that writes a log file of its own must be given `log` as that file, because the
        reason for a failure is taken from there.
        """
        with log.open("ab") as output:
            output.truncate(0)
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=log.parent,
                env=programs.ENVIRONMENT | {_MARK: self._prefix + key},
                start_new_session=True,
            )
        process = psutil.Process(child.pid)
        threading.Thread(target=child.wait, name="reaper", daemon=True).start()
        try:
            try:
                programs.wait_for(
                    lambda: not is_alive(process) or ready(), f"{log.stem} to start", timeout
                )
            except DriverError as error:
                raise DriverError(f"{error} From its log: {reason_in(log)}") from None
            if not is_alive(process):
                status = child.wait()
                death = f" It was ended by signal {-status}." if status < 0 else ""
                raise DriverError(f"{log.stem} did not start: {reason_in(log)}{death}")
        except BaseException:
            self.stop(key)
            raise
        self._seen[key] = process

    def is_running(self, key: str) -> bool:
        if key not in self._seen or not is_alive(self._seen[key]):
            self._seen.pop(key, None)
            self._seen |= {found: processes[0] for found, processes in self.running().items()}
        return key in self._seen

    def running(self) -> dict[str, list[psutil.Process]]:
        """Return every daemon's processes, which include its children."""
        found: dict[str, list[psutil.Process]] = {}
        mark = os.fsencode(f"{_MARK}={self._prefix}")
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError), FileIO(f"/proc/{pid}/environ") as environment:
                if mark not in environment.readall():
                    continue  # Most processes end here, at a fraction of psutil's cost.
                process = psutil.Process(pid)
                if (name := process.environ().get(_MARK, "")).startswith(self._prefix):
                    found.setdefault(name.removeprefix(self._prefix), []).append(process)
        return found

    def stop(self, key: str) -> None:
        self._seen.pop(key, None)
        terminate(self.running().get(key, ()))

    def kill(self, key: str) -> None:
        """Stop a daemon that has nothing to save, and might not heed a request."""
        for process in self.running().get(key, ()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.stop(key)


def own_program(module: str) -> list[Argument]:
    """Return the command that runs a module of Skerry's, with only the standard library."""
    code = f"PYTHONPATH={Path(__file__).parents[2]}"
    return ["env", code, sys.executable, "-BPS", "-m", module]


def reason_in(log: Path) -> str:
    """Return what a daemon's log says about its failure."""
    return programs.gist(files.tail(log, _LOG_BYTES).decode(errors="replace"))


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_stopped(process: psutil.Process) -> bool:
    """Whether every thread has finished its system call and stands still, or has ended."""
    try:
        threads = [psutil.Process(thread.id).status() for thread in process.threads()]
    except psutil.NoSuchProcess:
        return not is_alive(process)
    return set(threads) <= {psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE}


def suspend(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    programs.wait_for(lambda: all(map(is_stopped, processes)), "the daemons to stand still")


def terminate(processes: Iterable[psutil.Process]) -> None:
    """Ask processes to end, kill those that will not, and return once their files are closed."""
    handles = []
    try:
        for process in processes:
            with suppress(ProcessLookupError):
                handles.append(os.pidfd_open(process.pid))
                if not process.is_running():  # The id now names some other process.
                    os.close(handles.pop())
        for number in (signal.SIGTERM, signal.SIGKILL):
            for handle in handles:
                with suppress(ProcessLookupError):
                    signal.pidfd_send_signal(handle, number)
            if all(_has_exited(handle) for handle in handles):
                return
        raise DriverError("A process survived SIGKILL. It may be stuck in the kernel.")
    finally:
        for handle in handles:
            os.close(handle)


def _has_exited(handle: int) -> bool:
    poll = select.poll()
    poll.register(handle, select.POLLIN)
    return bool(poll.poll(_EXIT_SECONDS * 1000))
