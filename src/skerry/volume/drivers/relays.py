"""Another node's volume as a file on this one: an NBD client, shown through FUSE.

Guests run where no node can be reached, and every hypervisor can open a file. Like a guest, the
daemon outlives Skerry.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from skerry.core import files
from skerry.core.backend import when_gone
from skerry.core.errors import Unavailable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import mounts
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT, Device, blockers
from skerry.volume.drivers import nbd_tls, targets
from skerry.volume.drivers.protocol import Connection

RELAY = "relay"

_REQUIREMENTS = (ROOT, Device("/dev/fuse", "fuse"), *targets.REQUIREMENTS["nbd"])
_DISK, _READY = "disk", "ready"
_PATIENCE_SECONDS = 60  # Then the guest gets errors, until the other node is back.


class Relays(Protocol):
    def open(self, connection: Connection) -> Path:
        """Return a raw file. One that is open notices nothing."""

    @when_gone(None)
    def close(self, connection_id: str) -> None: ...

    def inventory(self) -> Iterable[Item]: ...


class FuseRelays:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._directory = machine.state_dir / "relays"
        self._daemons = machine.daemons("relays")

    def open(self, connection: Connection) -> Path:
        home = self._directory / connection.id
        if not ((home / _READY).exists() and self._daemons.is_running(connection.id)):
            for blocker in blockers(_REQUIREMENTS):
                raise Unavailable(
                    f"No other node's volume can be used: {blocker.problem} ({blocker.remedy})."
                )
            self.close(connection.id)
            home.mkdir(mode=0o700, parents=True)
            (home / _DISK).touch()
            log = home / "qemu-storage-daemon.log"
            command = _command(
                connection, nbd_tls.provide(self._machine, connection, home, "client")
            )
            self._daemons.start(connection.id, command, log, (home / _READY).exists)
        return home / _DISK

    def close(self, connection_id: str) -> None:
        self._daemons.stop(connection_id)
        mounts.unmount_below(home := self._directory / connection_id)
        files.remove_tree(home)

    def inventory(self) -> Iterator[Item]:
        running = self._daemons.running()
        for name in {*running, *(home.name for home in files.children(self._directory))}:
            yield Item(name, RELAY if name in running else f"ended {RELAY}")


class SimulatedRelays:
    def __init__(self, machine: Machine) -> None:
        self._open = JsonStore(machine.state_dir / "relays", str)

    def open(self, connection: Connection) -> Path:
        self._open.put(connection.id, connection.portal)
        return Path("/simulated", connection.id)

    def close(self, connection_id: str) -> None:
        self._open.discard(connection_id)

    def inventory(self) -> Iterator[Item]:
        return (Item(connection_id, RELAY) for connection_id, _ in self._open.items())


def _command(connection: Connection, credentials: list[str]) -> list[str]:
    server = {"type": "inet", "host": connection.address, "port": str(connection.port)}
    client = {
        "driver": "nbd",
        "node-name": "disk",
        "server": server | {"keep-alive": True},
        "export": connection.name,
        "reconnect-delay": _PATIENCE_SECONDS,
        "read-only": connection.read_only,
        "discard": "unmap",
        **nbd_tls.options(connection),
    }
    export = {"type": "fuse", "id": "export", "node-name": "disk", "mountpoint": _DISK}
    return [
        "qemu-storage-daemon",
        *credentials,
        *("--blockdev", json.dumps(client)),
        # QEMU gives up root after it has opened the file.
        *(
            "--export",
            json.dumps(export | {"writable": not connection.read_only, "allow-other": "on"}),
        ),
        *("--pidfile", _READY),
    ]
