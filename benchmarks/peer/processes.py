"""Starting, watching and ending the peer's programs."""

import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from benchmarks import footprint
from benchmarks.client import Failed
from skerry.host import daemons, programs

_START_SECONDS = 300
_STOP_SECONDS = 30


class Processes:
    def __init__(self, directory: Path, logs: Path, environment: dict[str, str]) -> None:
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._directory, self._logs, self._environment = directory, logs, environment

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def start(self, name: str, *command: object, **environment: str) -> None:
        with self.log(name).open("wb") as log:
            self.running[name] = subprocess.Popen(
                programs.tied_to_skerry([str(word) for word in command]),
                cwd=self._directory,
                env=self._environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def finish(self, name: str) -> None:
        """Wait for a program that is meant to end."""
        with suppress(subprocess.TimeoutExpired):
            self.running[name].wait(_START_SECONDS)
        if self.running[name].returncode != 0:
            raise Failed(f"{name} failed. See {self.log(name)}.")
        del self.running[name]

    def run(self, name: str, *command: object, **environment: str) -> None:
        self.start(name, *command, **environment)
        self.finish(name)

    def wait_for(self, what: str, is_ready: Callable[..., object], *arguments: object) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_ready(*arguments):
            for name, child in self.running.items():
                if child.poll() is not None:
                    raise Failed(f"{name} exited. See {self.log(name)}.")
            if time.monotonic() > deadline:
                raise Failed(f"Waited in vain for {what}. See {self._logs}.")
            time.sleep(0.1)

    def stop(self, names: Iterable[str]) -> None:
        """Let each program end its own workers, and then end what remains."""
        children = [self.running.pop(name) for name in names if name in self.running]
        everyone = footprint.family(child.pid for child in children if child.poll() is None)
        try:
            for child in children:
                child.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            for child in children:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(max(0, deadline - time.monotonic()))
        finally:
            daemons.terminate(everyone)
