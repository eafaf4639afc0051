"""Copying a disk's file to the node whose driver must read it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skerry.cluster.cluster import Cluster
from skerry.core import files
from skerry.core.backend import when_gone
from skerry.core.errors import Unavailable
from skerry.core.inventory import Item
from skerry.core.service_hooks import ServiceHooks
from skerry.host import streams
from skerry.host.machine import Machine


class FileTransfer:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def fetch(self, owner_id: str, address: str, path: Path) -> Path:
        """Copy another node's file to this one, and return the copy."""
        self.drop(owner_id, path.name)
        (inbox := _incoming(self._machine) / owner_id).mkdir(
            mode=0o700, parents=True, exist_ok=True
        )
        streams.unpack(self._machine.sender(address).archive(path.parent, path.name), inbox)
        return inbox / path.name

    @when_gone(None)
    def drop(self, owner_id: str, name: str) -> None:
        (inbox := _incoming(self._machine) / owner_id).joinpath(name).unlink(missing_ok=True)
        with suppress(OSError):
            inbox.rmdir()


@contextmanager
def transferred(
    cluster: Cluster, owner_id: str, path: Path, holder: str, to: str
) -> Iterator[Path]:
    """Yield where the node `to` can read a file of `holder`. A simulated disk has no file."""
    if (address := cluster.address_for(to, holder)) is None or cluster.own.simulated:
        yield path
        return
    transfer = cluster.reach(to, FileTransfer)
    try:
        yield transfer.fetch(owner_id, address, path)
    finally:
        with suppress(Unavailable):  # A node that is down clears its copies when it starts.
            transfer.drop(owner_id, path.name)


def clear(machine: Machine) -> None:
    files.remove_tree(_incoming(machine))


class FileTransferHooks(ServiceHooks[Machine]):
    def inventory(self) -> Iterator[Item]:
        for path in files.children(_incoming(self.service)):
            yield Item(path.name, "disk from another node")


def _incoming(machine: Machine) -> Path:
    return machine.state_dir / "incoming"
