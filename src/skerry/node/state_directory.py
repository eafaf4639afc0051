"""The state directory, in which one cloud keeps all of its files."""

import fcntl
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import msgspec

from skerry.core import files
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.host import programs
from skerry.node.settings import Settings


def default_path() -> Path:
    if os.geteuid() == 0:
        return Path("/var/lib/skerry")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "skerry"


class StateDirectory:
    def __init__(self, path: Path | None) -> None:
        self.path = (path or default_path()).expanduser().resolve()
        self.clouds_yaml = self.path / "clouds.yaml"
        self.database = self.path / "skerry.db"
        self.restored = self.path / "restored"  # What came with a restored database.
        self.recovery = self.path / "recovery.json"  # It exists until a recovery is complete.
        self._settings = self.path / "settings.json"
        self._halted = self.path / "down"

    @contextmanager
    def hold(self, command: str, *, evict: str | None = None) -> Iterator[None]:
        """Lock the directory for one command. If the command `evict` holds it, end that first."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.path / "lock").open("a+") as lock:
            if not _try_lock(lock):
                lock.seek(0)
                pid, _, holder = lock.read().partition(" ")
                if holder != evict:
                    raise Conflict(f"Another Skerry (process {pid}) is using {self.path}.")
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGTERM)
                programs.wait_for(lambda: _try_lock(lock), f"process {pid} to end")
            lock.truncate(0)
            lock.write(f"{os.getpid()} {command}")
            lock.flush()
            yield

    def last_settings(self) -> Settings | None:
        """Return what `up` last ran with, which the other commands work from."""
        try:
            return msgspec.json.decode(self._settings.read_bytes(), type=Settings)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise Invalid(f"{self._settings} is damaged: {error}.") from None

    def settings(self) -> Settings:
        if (settings := self.last_settings()) is None:
            raise NotFound(f"There is no cloud in {self.path}. `skerry up` makes one.")
        return settings

    def require_same_cloud(self, settings: Settings) -> None:
        """Refuse settings under which what is stored would be misread or stranded."""
        if (last := self.last_settings()) is None:
            return
        if last.simulate != settings.simulate:
            kind, flag = ("simulated", "with") if last.simulate else ("real", "without")
            raise Invalid(
                f"The cloud in {self.path} is {kind}. "
                f"Start it {flag} --simulate, or use another state directory."
            )
        if last.node != settings.node:
            raise Invalid(f"The node in {self.path} is '{last.node}', and cannot be renamed.")
        if bool(last.database) != bool(settings.database):
            kept = "PostgreSQL: set 'database'" if last.database else "SQLite: leave out 'database'"
            raise Invalid(f"The cloud in {self.path} keeps its records in {kept}.")

    def remember(self, settings: Settings) -> None:
        files.write(self._settings, msgspec.json.format(msgspec.json.encode(settings)))

    @property
    def is_halted(self) -> bool:
        """Whether `down` has run since the last `up`."""
        return self._halted.exists()

    def set_halted(self, halted: bool) -> None:
        if halted:
            files.write(self._halted, b"")
        else:
            files.remove(self._halted)


def _try_lock(file: TextIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
