"""Serving disks to outside consumers: iSCSI through tgt, and NBD through qemu-storage-daemon.

Each connection has a daemon and a port of its own. So ending one cuts off its consumer for
certain, and disturbs no other.
"""

import json
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from skerry.core import files, pauses
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.locks import KeyedLock
from skerry.host import programs
from skerry.host.daemons import Daemons, suspend, terminate
from skerry.host.machine import Machine
from skerry.host.requirements import Program
from skerry.volume.drivers import nbd_tls
from skerry.volume.drivers.protocol import CONNECTION, ISCSI_LUN, Connection

REQUIREMENTS = {
    "iscsi": (Program("tgtd", "tgt"),),
    "nbd": (Program("qemu-storage-daemon", "qemu-system-common"),),
}

# A daemon runs in its own directory, as a socket's path must be short and tgt's hold no commas.
_DISK, _READY = "disk", "ready"
_PRIVATE_TGT = ("env", "TGT_IPC_SOCKET=control")


class Targets:
    def __init__(self, directory: Path, daemons: Daemons, machine: Machine | None = None) -> None:
        """A connection with TLS needs the `machine`, which has the cluster's key."""
        self._directory = directory
        self._machine = machine
        self._daemons = daemons
        self._locks = KeyedLock()

    def open(self, disk: Path, connection: Connection) -> None:
        home = self._directory / connection.id
        is_whole = (home / _READY).exists() and (home / f"port-{connection.port}").exists()
        if is_whole and self._daemons.is_running(connection.id):
            return
        with self._locks.hold(connection.id):
            self.close(connection.id)
            if refusal := _bind_error(connection.address, connection.port):  # tgtd would run on.
                raise DriverError(f"Cannot listen on {connection.portal}: {refusal.strerror}.")
            home.mkdir(mode=0o700, parents=True)
            (home / _DISK).symlink_to(disk)
            (home / f"port-{connection.port}").touch()  # The id may come again with another.
            try:
                serve = self._serve_iscsi if connection.protocol == "iscsi" else self._serve_nbd
                serve(home, connection)
            except BaseException:
                self.close(connection.id)
                raise

    def close(self, connection_id: str) -> None:
        with self._locks.hold(connection_id):
            # tgtd ignores SIGTERM. Neither daemon keeps back a write that it has acknowledged.
            for process in (processes := self._processes(connection_id)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            terminate(processes)
            files.remove_tree(self._directory / connection_id)

    def ids(self) -> list[str]:
        return [home.name for home in files.children(self._directory)]

    def close_all(self) -> None:
        for connection_id in {item.owner_id for item in self.inventory()}:
            self.close(connection_id)

    @contextmanager
    def holding_still(self, connection_id: str) -> Iterator[None]:
        with self._locks.hold(connection_id), pauses.counted():
            processes = self._processes(connection_id)
            try:
                suspend(processes)
                yield
            finally:
                _resume(processes)

    def resume_all(self) -> None:
        """Skerry may have been killed while it held one still."""
        for processes in self._daemons.running().values():
            _resume(processes)

    def inventory(self) -> Iterator[Item]:
        running = self._daemons.running()
        for connection_id in running:
            yield Item(connection_id, CONNECTION)
        for home in files.children(self._directory):
            if home.name not in running:
                yield Item(home.name, f"ended {CONNECTION}")

    def _processes(self, connection_id: str) -> list[psutil.Process]:
        return self._daemons.running().get(connection_id, [])

    def _serve_iscsi(self, home: Path, connection: Connection) -> None:
        def control(mode: str, verb: str, *options: str) -> None:
            words = ("tgtadm", "--lld", "iscsi", "--mode", mode, "--op", verb, *options)
            programs.run(*_PRIVATE_TGT, *words, cwd=home)

        def answers() -> bool:
            with suppress(DriverError):
                control("target", "show")
                return True
            return False

        command = [*_PRIVATE_TGT, "tgtd", "--foreground", "--iscsi", f"portal={connection.portal}"]
        self._daemons.start(connection.id, command, home / "tgtd.log", answers)
        # tgt makes a long WWN from the hex digits of `scsi_id`, and a short one from the target's
        # number and the unit's.
        digits = uuid.UUID(connection.serial).hex if connection.serial else None
        number = int(digits[:7], 16) or 1 if digits else 1
        target, user = ("--tid", str(number)), ("--user", connection.username)
        unit = (*target, "--lun", str(ISCSI_LUN))
        control("target", "new", *target, "--targetname", connection.name)
        control("logicalunit", "new", *unit, "--backing-store", _DISK)
        traits = f"thin_provisioning=1,readonly={connection.read_only:d}"
        if digits:
            traits += f",scsi_sn={connection.serial},scsi_id={digits}"
        control("logicalunit", "update", *unit, "--params", traits)
        control("account", "new", *user, "--password", connection.password)
        control("account", "bind", *target, *user)
        control("target", "bind", *target, "--initiator-address", "ALL")  # Last: it admits.
        (home / _READY).touch()

    def _serve_nbd(self, home: Path, connection: Connection) -> None:
        access = {"read-only": connection.read_only, "discard": "unmap"}
        file = {"driver": "file", "filename": _DISK, **access}
        if connection.shared:
            file["locking"] = "off"
        group = {"qom-type": "throttle-group", "id": "limits", "limits": dict(connection.limits)}
        node = {"driver": "throttle", "node-name": "disk", "throttle-group": "limits", **access}
        address = {"type": "inet", "host": connection.address, "port": str(connection.port)}
        export = {"type": "nbd", "id": "export", "node-name": "disk", "name": connection.name}
        command = [
            "qemu-storage-daemon",
            *("--object", json.dumps(group)),
            *(nbd_tls.provide(self._machine, connection, home, "server") if self._machine else ()),
            *("--blockdev", json.dumps(node | {"file": file})),
            *("--nbd-server", json.dumps({"addr": address, **nbd_tls.options(connection)})),
            *("--export", json.dumps(export | {"writable": not connection.read_only})),
            *("--pidfile", _READY),  # Written once the export is there.
        ]
        log = home / "qemu-storage-daemon.log"
        self._daemons.start(connection.id, command, log, (home / _READY).exists)


def is_port_free(address: str, port: int) -> bool:
    return _bind_error(address, port) is None


def _bind_error(address: str, port: int) -> OSError | None:
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((address, port))
        except OSError as error:
            return error
    return None


def _resume(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.resume()
