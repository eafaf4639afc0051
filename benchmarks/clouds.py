"""Skerry as the benchmarks run it: `skerry up`, in a temporary directory."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.client import TIMEOUT, Failed, Session
from skerry.cli.client import Client
from skerry.cli.demo.process import SkerryProcess
from skerry.node.credentials import MEMBER_CLOUD
from tests.support.clients import User
from tests.support.machine import sweep

# Only limits differ from the defaults.
ROOMY = (
    "volume.quota.volumes=-1",
    "volume.quota.gigabytes=-1",
    "share.quota.shares=-1",
    "share.quota.gigabytes=-1",
    "share.quota.share_networks=-1",
)


class Skerry(SkerryProcess):
    def __init__(self, state_dir: Path, *settings: str, simulate: bool) -> None:
        words = [word for each in (*ROOMY, *settings) for word in ("--set", each)]
        super().__init__(state_dir, [*words, *["--simulate"] * simulate])
        self.pids: list[int] = []

    def start(self) -> None:
        """Looks often, because the start is timed."""
        child, deadline = self.launch(), time.monotonic() + TIMEOUT
        self.pids = [child.pid]
        while child.poll() is None and "is up at" not in self.log.read_text():
            if time.monotonic() > deadline:
                raise Failed(f"Skerry did not start within {TIMEOUT} seconds.")
            time.sleep(0.005)
        self.await_serving()

    def user(self) -> User:
        return User(Client.auth_of(self.state, MEMBER_CLOUD))

    def session(self) -> Session:
        return Session(Client.auth_of(self.state, MEMBER_CLOUD))


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="skerry-benchmark-") as directory:
        yield Path(directory).resolve()


@contextmanager
def simulated(*settings: str) -> Iterator[Skerry]:
    """Yield a cloud that has never started."""
    with scratch() as directory:
        skerry = Skerry(directory / "state", *settings, simulate=True)
        try:
            yield skerry
        finally:
            skerry.stop(kill=True)


@contextmanager
def real(*settings: str) -> Iterator[Skerry]:
    """Yield a running cloud on real drivers, and then clear the machine of it."""
    with scratch() as directory:
        directory.chmod(0o711)  # Guests do not run as root.
        skerry = Skerry(directory / "state", *settings, simulate=False)
        try:
            skerry.start()
            yield skerry
        finally:
            skerry.stop(kill=True)
            sweep(skerry.state.path)
