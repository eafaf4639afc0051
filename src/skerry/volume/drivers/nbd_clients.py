"""Shows another node's volume as a file on this node, through an NBD client and FUSE.

A guest cannot connect by itself, because it runs in a network namespace from which no node can be
reached, but every hypervisor can open a file. Like a guest, the client's daemon outlives Skerry.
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

NBD_CLIENT = "relay"  # The kind of item that the audit reports.

_REQUIREMENTS = (ROOT, Device("/dev/fuse", "fuse"), *targets.REQUIREMENTS["nbd"])
_DISK, _READY = "disk", "ready"
_RECONNECT_SECONDS = 60  # After that the guest gets errors, until the other node is back.


class NbdClients(Protocol):
    """The NBD clients of one node. Other nodes call it too."""

    def open(self, connection: Connection) -> Path:
        """Connect, and return a raw file. A connection that is open is not disturbed."""

    @when_gone(None)
    def close(self, connection_id: str) -> None: ...

    def inventory(self) -> Iterable[Item]: ...


class FuseNbdClients:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._directory = machine.state_dir / "relays"
        self._daemons = machine.daemons("relays")

    def open(self, connection: Connection) -> Path:
        directory = self._directory / connection.id
        if not ((directory / _READY).exists() and self._daemons.is_running(connection.id)):
            for blocker in blockers(_REQUIREMENTS):
                raise Unavailable(
                    f"No other node's volume can be used: {blocker.problem} ({blocker.remedy})."
                )
            self.close(connection.id)
            directory.mkdir(mode=0o700, parents=True)
            (directory / _DISK).touch()
            log = directory / "qemu-storage-daemon.log"
            command = _command(
                connection,
                nbd_tls.write_credentials(self._machine, connection, directory, "client"),
            )
            self._daemons.start(connection.id, command, log, (directory / _READY).exists)
        return directory / _DISK

    def close(self, connection_id: str) -> None:
        self._daemons.kill(connection_id)  # Asked to end, it would wait for a server that is gone.
        mounts.unmount_below(directory := self._directory / connection_id)
        files.remove_tree(directory)

    def inventory(self) -> Iterator[Item]:
        running = self._daemons.running()
        for name in {*running, *(directory.name for directory in files.children(self._directory))}:
            yield Item(name, NBD_CLIENT if name in running else f"ended {NBD_CLIENT}")


class SimulatedNbdClients:
    def __init__(self, machine: Machine) -> None:
        self._portals = JsonStore(machine.state_dir / "relays", str)

    def open(self, connection: Connection) -> Path:
        self._portals.put(connection.id, connection.portal)
        return Path("/simulated", connection.id)

    def close(self, connection_id: str) -> None:
        self._portals.discard(connection_id)

    def inventory(self) -> Iterator[Item]:
        return (Item(connection_id, NBD_CLIENT) for connection_id, _ in self._portals.items())


def _command(connection: Connection, credentials: list[str]) -> list[str]:
    server = {"type": "inet", "host": connection.address, "port": str(connection.port)}
    client = {
        "driver": "nbd",
        "node-name": "disk",
        "server": server | {"keep-alive": True},
        "export": connection.name,
        "reconnect-delay": _RECONNECT_SECONDS,
        "read-only": connection.read_only,
        "discard": "unmap",
        **nbd_tls.options(connection),
    }
    export = {"type": "fuse", "id": "export", "node-name": "disk", "mountpoint": _DISK}
    return [
        "qemu-storage-daemon",
        *credentials,
        *("--blockdev", json.dumps(client)),
        # `allow-other` is needed because QEMU gives up root after it has opened the file.
        *(
            "--export",
            json.dumps(export | {"writable": not connection.read_only, "allow-other": "on"}),
        ),
        *("--pidfile", _READY),
    ]
