"""Serves disks over the network: iSCSI through tgt, and NBD through qemu-storage-daemon.

Each connection has a daemon and a port of its own. So closing one cuts off its consumer for
certain, and disturbs no other.
"""

import json
import socket
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from skerry.core import files, pauses
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.locks import KeyedLock
from skerry.host import luks, programs
from skerry.host.daemons import Daemons, suspend
from skerry.host.machine import Machine
from skerry.host.requirements import Program
from skerry.volume.drivers import nbd_tls
from skerry.volume.drivers.protocol import CONNECTION, ISCSI_LUN, Connection

REQUIREMENTS = {
    "iscsi": (Program("tgtd", "tgt"),),
    "nbd": (Program("qemu-storage-daemon", "qemu-system-common"),),
}

# Each daemon runs in its own directory and is given relative paths, because a socket's path must
# be short, and a path given to tgt must have no commas.
_DISK, _READY = "disk", "ready"
_PRIVATE_TGT = ("env", "TGT_IPC_SOCKET=control")


class Targets:
    """The iSCSI targets and NBD servers of one back end."""

    def __init__(self, directory: Path, daemons: Daemons, machine: Machine | None = None) -> None:
        """A connection with TLS needs the `machine`, which has the cluster's key."""
        self._directory = directory
        self._machine = machine
        self._daemons = daemons
        self._locks = KeyedLock()

    def open(self, disk: Path, connection: Connection, key: luks.Key | None = None) -> None:
        directory = self._directory / connection.id
        port_marker = directory / f"port-{connection.port}"  # A later open may use another port.
        is_ready = (directory / _READY).exists() and port_marker.exists()
        if is_ready and self._daemons.is_running(connection.id):
            return
        with self._locks.hold(connection.id):
            self.close(connection.id)
            if refusal := _bind_error(connection.address, connection.port):  # tgtd would not exit.
                raise DriverError(f"Cannot listen on {connection.portal}: {refusal.strerror}.")
            directory.mkdir(mode=0o700, parents=True)
            (directory / _DISK).symlink_to(disk)
            port_marker.touch()
            try:
                if connection.protocol == "iscsi":
                    self._serve_iscsi(directory, connection)
                else:
                    self._serve_nbd(directory, connection, key if connection.decrypts else None)
            except BaseException:
                self.close(connection.id)
                raise

    def close(self, connection_id: str) -> None:
        with self._locks.hold(connection_id):
            # tgtd ignores SIGTERM. Killing is safe: neither daemon buffers an acknowledged write.
            self._daemons.kill(connection_id)
            files.remove_tree(self._directory / connection_id)

    def ids(self) -> list[str]:
        return [directory.name for directory in files.children(self._directory)]

    def close_all(self) -> None:
        for connection_id in {item.owner_id for item in self.inventory()}:
            self.close(connection_id)

    @contextmanager
    def pause(self, connection_id: str) -> Iterator[None]:
        with self._locks.hold(connection_id), pauses.counted():
            processes = self._processes(connection_id)
            try:
                suspend(processes)
                yield
            finally:
                _resume(processes)

    def resume_all(self) -> None:
        """Resume every daemon, since Skerry may have been killed while one was paused."""
        for processes in self._daemons.running().values():
            _resume(processes)

    def inventory(self) -> Iterator[Item]:
        running = self._daemons.running()
        for connection_id in running:
            yield Item(connection_id, CONNECTION)
        for directory in files.children(self._directory):
            if directory.name not in running:
                yield Item(directory.name, f"ended {CONNECTION}")

    def _processes(self, connection_id: str) -> list[psutil.Process]:
        return self._daemons.running().get(connection_id, [])

    def _serve_iscsi(self, directory: Path, connection: Connection) -> None:
        def control(mode: str, verb: str, *options: str) -> None:
            words = ("tgtadm", "--lld", "iscsi", "--mode", mode, "--op", verb, *options)
            programs.run(*_PRIVATE_TGT, *words, cwd=directory)

        def is_listening() -> bool:
            with suppress(DriverError):
                control("target", "show")
                return True
            return False

        command = [*_PRIVATE_TGT, "tgtd", "--foreground", "--iscsi", f"portal={connection.portal}"]
        self._daemons.start(connection.id, command, directory / "tgtd.log", is_listening)
        # tgt makes a long WWN from the hex digits of `scsi_id`, and a short one from the target's
        # number and the unit's.
        digits = uuid.UUID(connection.serial).hex if connection.serial else None
        number = int(digits[:7], 16) or 1 if digits else 1
        target, user = ("--tid", str(number)), ("--user", connection.username)
        unit = (*target, "--lun", str(ISCSI_LUN))
        control("target", "new", *target, "--targetname", connection.name)
        control("logicalunit", "new", *unit, "--backing-store", _DISK)
        parameters = f"thin_provisioning=1,readonly={connection.read_only:d}"
        if digits:
            parameters += f",scsi_sn={connection.serial},scsi_id={digits}"
        control("logicalunit", "update", *unit, "--params", parameters)
        control("account", "new", *user, "--password", connection.password)
        control("account", "bind", *target, *user)
        # This comes last, because it lets initiators in.
        control("target", "bind", *target, "--initiator-address", "ALL")
        (directory / _READY).touch()

    def _serve_nbd(self, directory: Path, connection: Connection, key: luks.Key | None) -> None:
        access = {"read-only": connection.read_only, "discard": "unmap"}
        file = {"driver": "file", "filename": _DISK, **access}
        if connection.shared:
            file["locking"] = "off"
        if key:
            file = {"driver": "luks", "key-secret": "key", "file": file, **access}
        group = {"qom-type": "throttle-group", "id": "limits", "limits": dict(connection.limits)}
        node = {"driver": "throttle", "node-name": "disk", "throttle-group": "limits", **access}
        address = {"type": "inet", "host": connection.address, "port": str(connection.port)}
        export = {"type": "nbd", "id": "export", "node-name": "disk", "name": connection.name}
        options = [
            *("--object", json.dumps(group)),
            *(
                nbd_tls.write_credentials(self._machine, connection, directory, "server")
                if self._machine
                else ()
            ),
            *("--blockdev", json.dumps(node | {"file": file})),
            *("--nbd-server", json.dumps({"addr": address, **nbd_tls.options(connection)})),
            *("--export", json.dumps(export | {"writable": not connection.read_only})),
            *("--pidfile", _READY),  # Written once the export is there.
        ]
        log = directory / "qemu-storage-daemon.log"
        with ExitStack() as stack:
            secret = ["--object", stack.enter_context(luks.secret("key", key))] if key else []
            command = ["qemu-storage-daemon", *secret, *options]
            self._daemons.start(connection.id, command, log, (directory / _READY).exists)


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
