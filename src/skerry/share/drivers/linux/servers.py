"""The `linux` driver's calls for share servers and pools, and reaching a machine."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from skerry.core.errors import DriverError, Refusal
from skerry.host import rsync, ssh
from skerry.host.interfaces import Interface
from skerry.host.machine import DiskSpace
from skerry.host.ssh import SshShell, Unreachable
from skerry.share.drivers.linux import pools
from skerry.share.drivers.linux.changes import ManagedServer
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.options import read_options
from skerry.share.drivers.linux.records import Entry, LostRecord, MachineRecord, Records
from skerry.share.drivers.protocol import (
    BUILDS_SERVERS,
    REPLACES_RULES,
    DriverSetup,
    Server,
    ServerInfo,
)

log = logging.getLogger(__name__)

_MACHINES = "machines"
_POLL_SECONDS = 20  # Between two looks at a machine. Its connection stays open for longer.


class OtherMachine(Refusal):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is not the machine that Skerry managed: its /etc/machine-id differs. Point "
            "the name back, or unmanage its snapshots, shares and itself, and manage them again."
        )


class LinuxServers:
    local = False
    requirements = (ssh.REQUIREMENT, rsync.REQUIREMENT)
    capabilities = {
        **pools.capabilities_of([]),
        BUILDS_SERVERS: False,
        REPLACES_RULES: True,
        "mount_point_name_support": True,
        "consistent_snapshot_support": None,
        "thin_provisioning": True,
        "ipv4_support": True,
        "qos": False,
    }

    def __init__(self, setup: DriverSetup) -> None:
        self._options = read_options(setup)
        self._directory = setup.directory
        self._records = Records(setup.directory / _MACHINES)
        self._shells: dict[str, SshShell] = {}
        self._pools: dict[str, dict[str, pools.PoolFacts]] = {}  # By machine, as last seen.
        self._next_poll: dict[str, float] = {}
        self._failures: dict[str, DriverError] = {}

    def space(self, pool: str) -> DiskSpace:
        """A share server that is away leaves the pool up, since it may have others."""
        if host := self._options.host:
            self._poll(host)
            if failure := self._failures.get(host):
                raise DriverError(str(failure))
        for host in {*self._records.hosts()} - {*self._next_poll, *self._failures}:
            self._poll(host)  # Skerry has just started, and is about to take requests.
        return pools.space_of([each[pool] for each in list(self._pools.values())])

    def pool_capabilities(self, pool: str) -> Mapping[str, object]:
        return pools.capabilities_of([each[pool] for each in list(self._pools.values())])

    def namespace(self, server: Server) -> None:
        return None

    def create_server(
        self, server: Server, interface: Interface, security_services: Sequence[str]
    ) -> ServerInfo:
        raise Refusal("This back end builds no share server. `skerry adopt` brings one in.")

    def is_serving(self, server: Server) -> bool:
        """A machine starts its own daemons. This only looks at it, as Skerry asks regularly."""
        self._poll(server.identifier)
        return True

    def start_server(self, server: Server) -> None:
        with self._record(server) as record:
            if record and record.is_stopped:
                record.is_stopped = False
                self._records.save(record)

    def stop_server(self, server: Server) -> None:
        with suppress(LostRecord), self._record(server) as record:
            if record:
                record.is_stopped = True
                self._records.save(record)
                self._disconnect(record.host)

    def require_deletable(self, server: Server) -> None:
        with self._record(server) as record:
            if record and (left := [each.name for _, each in self._reach(record.host).exports()]):
                raise Refusal(
                    f"The share server holds data that is not managed: {', '.join(sorted(left))}. "
                    "Skerry deletes no machine. Unmanage it instead."
                )

    def delete_server(self, server: Server) -> None:
        self.require_deletable(server)
        self.unmanage_server(server)

    def manage_server(
        self, server: Server, identifier: str, options: Mapping[str, str]
    ) -> ServerInfo:
        if options:
            raise Refusal(f"A share server has no driver option '{next(iter(options))}'.")
        machine = self._reach(identifier)
        with self._records.lock(identifier):
            same = list(self._records.of_machine(machine.machine_id, machine.addresses))
            for other in filter(None, [self._records.find(identifier), *same]):
                if other.owner_id != server.id:
                    raise Refusal(f"This share server is already managed, as {other.host}.")
            found = machine.describe()
            if self._records.find(identifier) is None:
                record = MachineRecord(host=identifier, owner_id=server.id)
                record.machine_id, record.addresses = machine.machine_id, machine.addresses
                self._records.save(record)
        self._poll(identifier, at_once=True)
        return found

    def unmanage_server(self, server: Server) -> None:
        with self._records.lock(server.identifier):
            with suppress(LostRecord):
                record = self._records.find(server.identifier)
                if record is None or record.owner_id != server.id:
                    return
            self._forget(server.identifier)

    @contextmanager
    def _record(self, server: Server | None) -> Iterator[MachineRecord | None]:
        """Lock a machine and yield its record. None if it is not managed as this server."""
        host = server.identifier if server else self._options.host
        assert host, "a back end without share servers has the option 'host'"
        with self._records.lock(host):
            record = self._records.find(host)
            if server is None:
                yield record or MachineRecord(host=host, owner_id=None)
            else:
                yield record if record and record.owner_id == server.id else None

    @contextmanager
    def _required_record(self, server: Server | None) -> Iterator[MachineRecord]:
        with self._record(server) as record:
            if record is None:
                assert server
                raise LostRecord(self._records.path(server.identifier), "it is missing")
            yield record

    @contextmanager
    def _managed(self, server: Server | None) -> Iterator[ManagedServer]:
        with self._required_record(server) as record:
            yield self._with_machine(record)

    def _with_machine(self, record: MachineRecord, entry: Entry | None = None) -> ManagedServer:
        """With an entry that is half made or half deleted, a failure is no mere refusal."""
        try:
            machine = self._reach(record.host)
            if record.entries and record.machine_id != machine.machine_id:
                raise OtherMachine(record.host)
            record.machine_id, record.addresses = machine.machine_id, machine.addresses
            return ManagedServer(machine, record, self._records)
        except Refusal as error:
            if entry and not entry.is_complete:
                raise DriverError(str(error)) from None
            raise

    def _managed_elsewhere(self, machine: FileServer, protocol: str, name: str) -> str | None:
        """Say so if another back end of this node has an export, and so could delete it."""
        own = self._records.path(machine.host)
        for directory in self._directory.parent.glob(f"*/{_MACHINES}"):
            records = Records(directory)
            for record in records.of_machine(machine.machine_id, machine.addresses):
                if record.exporting(protocol, name) and (file := records.path(record.host)) != own:
                    return f"The back end {directory.parent.name} manages it, as {file} says."
        return None

    def _reach(self, host: str) -> FileServer:
        """Make the first call of a piece of work. If that fails, nothing has been changed."""
        try:
            return FileServer(self._shell(host), self._directory / "originals" / host)
        except Unreachable as error:
            raise Refusal(str(error)) from None

    def _shell(self, host: str) -> SshShell:
        if host not in self._shells:
            shell = SshShell(host, self._options.ssh_config, self._directory / "ssh")
            self._shells.setdefault(host, shell)
        return self._shells[host]

    def _disconnect(self, host: str) -> None:
        with suppress(Unreachable):
            self._shell(host).disconnect()

    def _forget(self, host: str) -> None:
        self._records.discard(host)
        self._disconnect(host)
        for known in (self._pools, self._next_poll, self._failures, self._shells):
            known.pop(host, None)

    def _poll(self, host: str, *, at_once: bool = False) -> None:
        """Measure a machine's pools, and revoke the rules that its absence has left in force."""
        if time.monotonic() < self._next_poll.get(host, 0) and not at_once:
            return
        try:
            machine = self._reach(host)
            record = self._records.find(host) or MachineRecord(host=host, owner_id=None)
            measured = pools.measure(machine, record, self._options.directories)
            if record.owner_id or self._options.host:
                self._pools[host] = measured
        except DriverError as error:
            if host not in self._failures:
                log.warning("%s", error)
            self._failures[host] = error
            return
        self._next_poll[host] = time.monotonic() + _POLL_SECONDS
        if self._failures.pop(host, None):
            log.info("The file server %s answers again.", host)
        if any(entry.to_revoke for entry in record.entries):
            self._revoke_pending(host)

    def _revoke_pending(self, host: str) -> None:
        with self._records.lock(host):
            record = self._records.find(host)
            for entry in record.entries if record else ():
                try:
                    if record and entry.to_revoke:
                        self._with_machine(record).revoke_pending(entry)
                except DriverError as error:
                    log.warning("A rule of %s is still not revoked: %s", entry.owner_id, error)
