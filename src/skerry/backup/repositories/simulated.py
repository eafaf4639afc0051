"""A repository that lists snapshots and keeps no data, for a simulated cloud."""

import hashlib
import secrets
from collections.abc import Collection, Iterator, Mapping
from operator import attrgetter
from pathlib import Path

from skerry.backup.repositories.protocol import Content, Listed, Progress, Stored, form_and_name
from skerry.core.clock import Clock
from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.json_store import JsonStore


class SimulatedRepository(SimulatedDriver):
    may_have_stale_lock = False

    def __init__(self, directory: Path, faults: Faults) -> None:
        super().__init__("backup", "repository", faults)
        self.address = str(directory)
        self._snapshots = JsonStore(directory, Listed)

    def create(self) -> None:
        pass

    def derived_key(self, purpose: str) -> bytes:
        return hashlib.sha256(purpose.encode()).digest()  # It has no password.

    @faultable
    def store(
        self, content: Content, tags: Mapping[str, str], parent: str | None, progress: Progress
    ) -> tuple[Stored, int]:
        snapshot = secrets.token_hex(32)
        self._snapshots.put(snapshot, Listed(snapshot, Clock().now(), tags))
        return Stored(snapshot, *form_and_name(content), size=0), 0

    @faultable
    def restore(
        self, stored: Stored, directory: Path, progress: Progress, used_bytes: int = 0
    ) -> None:
        self._require(stored)
        if stored.form == "directory":
            (directory / stored.name).mkdir(exist_ok=True)
        else:
            (directory / stored.name).touch()

    @faultable
    def read(self, stored: Stored, progress: Progress) -> Iterator[bytes]:
        self._require(stored)
        return iter(())

    def snapshots(self) -> list[Listed]:
        return sorted((each for _, each in self._snapshots.items()), key=attrgetter("time"))

    @faultable
    def remove(self, snapshots: Collection[str], progress: Progress) -> None:
        for snapshot in snapshots:
            self._snapshots.discard(snapshot)

    def check(self, progress: Progress) -> None:
        pass

    def unlock(self) -> None:
        pass

    def _require(self, stored: Stored) -> None:
        if not self._snapshots.has(stored.snapshot):
            raise DriverError(f"The repository has no snapshot {stored.snapshot}.")
