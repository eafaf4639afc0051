"""The `linux` driver's calls for snapshots, which a share has if it is a btrfs subvolume."""

from pathlib import Path

from skerry.share.drivers.linux import directories, other_exports
from skerry.share.drivers.linux.records import Entry
from skerry.share.drivers.linux.shares import LinuxShares
from skerry.share.drivers.protocol import ExportInfo, Server, Snapshot


class LinuxSnapshots(LinuxShares):
    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> ExportInfo:
        with self._managed(server) as managed:
            machine, share = managed.server, managed.record.get(snapshot.share.id)
            if (entry := managed.record.find(snapshot.id)) is None:
                other_exports.require_unmoved(machine, share)
                name = f"snapshot-{snapshot.id}"
                directory = directories.snapshot_directory(machine, share.directory, name)
                entry = snapshot_entry(snapshot, share, directory)
                managed.record.entries.append(entry)
                managed.save()
            directories.take_snapshot(machine, share.directory, entry.directory)
            return self._export(snapshot.id, server)

    def delete_snapshot(self, snapshot: Snapshot, server: Server | None) -> None:
        self._remove(snapshot.id, server)

    def snapshot_source(self, snapshot: Snapshot, server: Server | None) -> Path:
        with self._required_record(server) as record:
            return Path("/", record.host, record.get(snapshot.id).directory.lstrip("/"))

    def revert(self, snapshot: Snapshot, server: Server | None) -> None:
        with self._managed(server) as managed:
            machine, record = managed.server, managed.record
            share, source = record.get(snapshot.share.id), record.get(snapshot.id)
        other_exports.require_alone(machine, record, share, "reverted")
        directories.require_snapshot(machine, share.directory, source.directory)
        directories.copy(machine, source.directory, share.directory, snapshot.share.size_gib)
        with self._required_record(server) as record:
            record.get(snapshot.share.id).size_gib = snapshot.share.size_gib
            self._records.save(record)


def snapshot_entry(snapshot: Snapshot, share: Entry, directory: str) -> Entry:
    """Return the entry of a snapshot that is not exported yet."""
    name = directory if share.protocol == "NFS" else f"snapshot-{snapshot.id}"
    return Entry(
        owner_id=snapshot.id,
        protocol=share.protocol,
        name=name if snapshot.mountable else None,
        directory=directory,
        pool=share.pool,
        size_gib=share.size_gib,
        share_id=share.owner_id,
        is_complete=False,
    )
