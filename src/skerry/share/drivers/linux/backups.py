"""The `linux` driver's calls for backups.

The files travel through tar and Skerry's SSH connection. So the machine needs no restic, no way to
the repository, and never has its password.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skerry.backup.repositories.protocol import Archive
from skerry.core.errors import DriverError, Refusal
from skerry.host import streams
from skerry.host.shell import printable
from skerry.share.drivers.backing_up import Tree, no_snapshot
from skerry.share.drivers.linux import directories, other_exports, sizes
from skerry.share.drivers.linux.access import LinuxAccess
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.other_exports import SNAPSHOTS
from skerry.share.drivers.linux.records import Entry, MachineRecord
from skerry.share.drivers.linux.sizes import LONG_SECONDS
from skerry.share.drivers.protocol import Server, Share


class LinuxBackups(LinuxAccess):
    @contextmanager
    def open_backup(self, share: Share, server: Server | None, *, live: bool) -> Iterator[Archive]:
        machine, _, entry = self._present(share, server)
        if not live:
            if not sizes.is_subvolume(machine, entry.directory):
                raise no_snapshot(printable(f"{entry.directory} is not a btrfs subvolume"))
            for reason in other_exports.inner_file_systems(machine, entry.directory):
                raise no_snapshot(printable(reason))
        try:
            source = entry.directory if live else self._renew_working_copy(share, server)
            if not live:
                directories.take_snapshot(machine, entry.directory, source)
            command = streams.packing(source, "--anchored", f"--exclude=./{SNAPSHOTS}")
            chunks = machine.shell.output_of(*command, timeout=LONG_SECONDS)
            yield Archive(chunks, sizes.used(machine, source))
        finally:
            self.drop_working_copy(share, server)

    def stage_restore(self, share: Share, tree: Tree, server: Server | None) -> None:
        machine, record, entry = self._present(share, server)
        other_exports.require_alone(machine, record, entry, "restored")
        directories.unpack(machine, tree.archive(), self._renew_working_copy(share, server))

    def finish_restore(self, share: Share, server: Server | None) -> None:
        """Replace the files in place, so that the export and its mounts stay."""
        machine, record, entry = self._present(share, server)
        other_exports.require_alone(machine, record, entry, "restored")
        if not (entry.working_copy and directories.exists(machine, entry.working_copy)):
            raise DriverError("The files that were read from the backup are gone.")
        directories.replace(machine, entry.working_copy, entry.directory, share.size_gib)

    def has_data(self, share: Share, server: Server | None) -> bool:
        """A share is lost if its machine is a new one, or has neither its export nor its files."""
        with self._required_record(server) as record:
            if (entry := record.find(share.id)) is None:
                return False
            machine = self._reach(record.host)
            is_exported = entry.name in machine.daemon(entry.protocol).exports()
            if record.machine_id != machine.machine_id:
                record.entries, record.machine_id = [], machine.machine_id
            elif directories.exists(machine, entry.directory):
                return True
            elif is_exported:
                raise DriverError(
                    f"{machine.host} exports {entry.name}, and has no {entry.directory}. Mount its "
                    "disk, or remove the export to have the share restored."
                )
            record.entries = [e for e in record.entries if share.id not in (e.owner_id, e.share_id)]
            self._records.save(record)
            return False

    def own_records(self) -> Iterator[Path]:
        return map(self._records.path, self._records.hosts())

    def _present(
        self, share: Share, server: Server | None
    ) -> tuple[FileServer, MachineRecord, Entry]:
        """Refuse unless the share's directory is the one that was managed."""
        with self._managed(server) as managed:
            machine, entry = managed.server, managed.record.get(share.id)
            other_exports.require_unmoved(machine, entry)
            if not directories.exists(machine, entry.directory):
                raise Refusal(f"{entry.directory} is missing on {machine.host}.")
            return machine, managed.record, entry

    def _renew_working_copy(self, share: Share, server: Server | None) -> str:
        """Record and return the free path of a new working copy."""
        self.drop_working_copy(share, server)
        with self._managed(server) as managed:
            entry = managed.record.get(share.id)
            path = directories.beside(managed.server, entry.directory, f"backup-{share.id}")
            entry.working_copy = path
            managed.save()
            return path
