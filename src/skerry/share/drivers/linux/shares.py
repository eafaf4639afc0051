"""The `linux` driver's calls that create, delete, extend and shrink shares."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skerry.core.errors import DriverError, Refusal
from skerry.host import directory_trees
from skerry.share.drivers.common import require_room_to_shrink
from skerry.share.drivers.linux import directories, other_exports, paths, sizes
from skerry.share.drivers.linux.changes import ManagedServer
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.options import DEFAULT_POOLS
from skerry.share.drivers.linux.records import Entry
from skerry.share.drivers.linux.servers import LinuxServers
from skerry.share.drivers.protocol import ExportInfo, Server, Share, Source


class LinuxShares(LinuxServers):
    """An entry is saved before its directory is made, and removed after that is deleted.

    No lock is held while files are copied, counted or deleted, since that may take hours.
    """

    def create_share(
        self, share: Share, source: Source | None, server: Server | None
    ) -> ExportInfo:
        with self._managed(server) as managed:
            if (entry := managed.record.find(share.id)) is None:
                entry = self._new_entry(managed, share, source)
                managed.record.entries.append(entry)
                managed.save()
            if entry.is_complete:
                return managed.describe(entry)
        machine = managed.server
        directories.create(machine, entry.directory)
        if sizes.can_limit(machine, entry.directory):
            sizes.set_limit(machine, entry.directory, share.size_gib)
        if source:
            directories.copy(machine, _path_on(machine, source), entry.directory, share.size_gib)
        return self._export(share.id, server)

    def delete_share(self, share: Share, server: Server | None) -> None:
        self.drop_working_copy(share, server)
        self._remove(share.id, server)

    def drop_working_copy(self, share: Share, server: Server | None) -> None:
        with self._required_record(server) as record:
            if not ((entry := record.find(share.id)) and entry.working_copy):
                return
            machine = self._with_machine(record).server
        directories.delete_working_copy(machine, entry.working_copy)
        with self._required_record(server) as record:
            record.get(share.id).working_copy = None
            self._records.save(record)

    def resize_share(self, share: Share, server: Server | None) -> None:
        with self._managed(server) as managed:
            machine, entry = managed.server, managed.record.get(share.id)
            other_exports.require_unmoved(machine, entry)
        if share.size_gib < entry.size_gib:
            require_room_to_shrink(sizes.used(machine, entry.directory), share.size_gib)
        enforce_size(managed, entry, share.size_gib)
        with self._required_record(server) as record:
            record.get(share.id).size_gib = share.size_gib
            self._records.save(record)

    def ensure_export(self, target_id: str, server: Server | None) -> ExportInfo:
        """An export that the machine's administrator has removed is not put back."""
        with self._managed(server) as managed:
            machine, entry = managed.server, managed.record.get(target_id)
            if not directories.exists(machine, entry.directory):
                raise DriverError(f"{entry.directory} is missing on {machine.host}.")
            if entry.name and not managed.export_of(entry):
                raise DriverError(f"{machine.host} no longer exports {entry.name}.")
            return managed.describe(entry)

    def used_bytes(self, shares: Sequence[Share], server: Server | None) -> Mapping[str, int]:
        with self._managed(server) as managed:
            entries = filter(None, (managed.record.find(share.id) for share in shares))
            machine, directories = managed.server, {e.owner_id: e.directory for e in entries}
        counted = {key: sizes.used_by_quota(machine, each) for key, each in directories.items()}
        known = {key: used for key, used in counted.items() if used is not None}
        rest = {key: each for key, each in directories.items() if key not in known}
        return known | directory_trees.brief_usage(machine.shell.run, rest)

    def _new_entry(self, managed: ManagedServer, share: Share, source: Source | None) -> Entry:
        """Make every check of a create, so that its undo cannot meet another's files or export."""
        machine, pool = managed.server, self._options.directories[share.pool]
        if outage := machine.outage(share.protocol):
            raise Refusal(outage)
        if source:
            _path_on(machine, source)
        # A directory that is missing may be on a disk that failed to mount.
        if not pool.startswith(f"{DEFAULT_POOLS}/") and not directories.exists(machine, pool):
            raise Refusal(f"The pool's directory {pool} is missing on {machine.host}.")
        own_name, real = f"share-{share.id}", paths.resolve(machine.shell, [pool])[pool]
        name = share.mount_point_name or own_name
        directory = str(Path(real, name if share.protocol == "NFS" else own_name))
        name = directory if share.protocol == "NFS" else name
        taken = {each.lower() for each in machine.daemon(share.protocol).exports()}
        if name.lower() in taken or directories.exists(machine, directory):
            raise Refusal(f"The file server {machine.host} has {name} already.")
        uses = other_exports.all_uses(machine, managed.record)
        for use in other_exports.reading(machine, uses, directory):
            raise Refusal(
                f"The clients of {use.what} would reach a share in {pool}. Give the pool a "
                "directory that nothing exports."
            )
        if share.protocol == "NFS" and not machine.nfs_paths(directory):
            raise Refusal(f"{pool} is outside the export with fsid=0, and NFSv3 is turned off.")
        return Entry(
            owner_id=share.id,
            protocol=share.protocol,
            name=name,
            directory=directory,
            pool=share.pool,
            size_gib=share.size_gib,
            is_complete=False,
        )

    def _export(self, owner_id: str, server: Server | None) -> ExportInfo:
        """Complete an entry whose directory is ready."""
        with self._managed(server) as managed:
            entry = managed.record.get(owner_id)
            if entry.name:
                with managed.changing(entry) as (daemon, name):
                    daemon.add(name, entry.directory)
            entry.inode = entry.inode or paths.inode_of(managed.server.shell, entry.directory)
            entry.is_complete = True
            managed.save()
            return managed.describe(entry)

    def _remove(self, owner_id: str, server: Server | None) -> None:
        with self._required_record(server) as record:
            if (entry := record.find(owner_id)) is None:
                return None
            machine = (managed := self._with_machine(record, entry)).server
            other_exports.require_unmoved(machine, entry)
            # Of two managed exports of one directory, the last to be deleted takes the files.
            is_last = not other_exports.co_owners(machine, record, entry)
            if own := [each.directory for each in record.entries if each.share_id == owner_id]:
                raise _has_snapshots(own)
        if is_last and directories.exists(machine, entry.directory):
            require_deletable(managed, entry, "deleted")
        with self._managed(server) as managed:
            managed.record.get(owner_id).is_complete = False
            managed.save()
            if entry.name:
                managed.server.daemon(entry.protocol).remove(entry.name)
            # Another share of the same directory may have been deleted meanwhile.
            current = managed.record.get(owner_id)
            if not is_last and not other_exports.co_owners(managed.server, managed.record, current):
                return self._remove(owner_id, server)
        if is_last:
            directories.delete(machine, entry.directory)
        with self._required_record(server) as record:
            return self._records.remove_entry(record, owner_id)


def require_deletable(managed: ManagedServer, entry: Entry, action: str) -> None:
    if entry.share_id is None and (left := directories.snapshots(managed.server, entry.directory)):
        raise _has_snapshots(left)
    other_exports.require_alone(managed.server, managed.record, entry, action)


def can_enforce_size(managed: ManagedServer, entry: Entry) -> bool:
    """A project takes in every file below a directory, so it must hold no other export."""
    machine = managed.server
    if not sizes.can_limit(machine, entry.directory):
        return False
    if sizes.limit(machine, entry.directory) or sizes.is_subvolume(machine, entry.directory):
        return True
    own = machine.mounts.location(entry.directory)
    others = other_exports.overlapping(machine, managed.record, entry)
    return all(machine.mounts.location(use.directory) == own for use in others)


def enforce_size(managed: ManagedServer, entry: Entry, size_gib: int) -> None:
    """Of several shares that are one directory, the largest size is the limit of all."""
    if can_enforce_size(managed, entry):
        others = other_exports.co_owners(managed.server, managed.record, entry)
        largest = max([size_gib, *(each.size_gib for each in others)])
        sizes.set_limit(managed.server, entry.directory, largest)


def _path_on(machine: FileServer, source: Source) -> str:
    """Read what `snapshot_source` returned: the machine, and then the snapshot's path on it."""
    _, host, *path = source.path.parts
    if host != machine.host:
        raise Refusal(f"The snapshot is on {host}, and cannot be copied to {machine.host}.")
    return str(Path("/", *path))


def _has_snapshots(locations: list[str]) -> Refusal:
    return Refusal(f"The share still has snapshots on the back end: {', '.join(locations)}.")
