"""The btrfs driver's calls for backups. No lock is held while files are read or written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skerry.backup.repositories.protocol import Archive, Directory
from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.core.waiting import LONGEST_SECONDS
from skerry.host import btrfs, directory_trees, programs, rsync, streams
from skerry.share.drivers.backing_up import Tree, no_snapshot
from skerry.share.drivers.btrfs import clones, places, working_copies
from skerry.share.drivers.btrfs.directories import BtrfsDirectories
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.shares import require_no_subvolume_in
from skerry.share.drivers.btrfs.sizes.records import MAX_OVERHEAD
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Server, Share


class BtrfsBackups(BtrfsDirectories):
    @contextmanager
    def open_backup(
        self, share: Share, server: Server | None, *, live: bool
    ) -> Iterator[Directory | Archive]:
        with self._locked(server) as local:
            path = places.require_mounted(local, entry := local.record.get(share.id))
            if not live:
                if entry.is_directory:
                    raise no_snapshot("it is a plain directory")
                for nested in btrfs.nested(path):
                    raise no_snapshot(f"that would leave out the subvolume {nested}")
                btrfs.snapshot(path, copy := working_copies.renew(local, entry), read_only=True)
        if live:
            yield _archive_of(path)
            return
        try:
            # restic 0.14 restores holes as zeros, for which the share must have room. tar does not.
            fits = directory_trees.usage(copy, with_holes=True) <= share.size_gib * GIB
            yield Directory(copy) if fits else _archive_of(copy)
        finally:
            self.drop_working_copy(share, server)

    def stage_restore(self, share: Share, tree: Tree, server: Server | None) -> None:
        with self._locked(server) as local:
            self._require_replaceable(local, entry := local.record.get(share.id))
            copy = working_copies.renew(local, entry)
            if entry.is_directory:
                copy.mkdir()
            else:
                btrfs.create(copy)
                btrfs.overwrite_in_place(copy)
                # Files that shared their blocks in the share do not in the copy.
                btrfs.limit(copy, share.size_gib * GIB * (1 + MAX_OVERHEAD))
        tree.extract(copy)
        programs.run("sync", "--file-system", copy, timeout=3600)

    def finish_restore(self, share: Share, server: Server | None) -> None:
        """Swap a subvolume in one step, so that clients must mount again. Update a directory."""
        with self._locked(server) as local:
            self._require_replaceable(local, entry := local.record.get(share.id))
            path, copy = local.path(entry.subvolume), working_copies.path_of(local, entry)
            if not copy.exists():
                raise DriverError("The files that were read from the backup are gone.")
            if not entry.is_directory:
                self._replace(local, entry, staged := clones.stage(copy, path, share.size_gib))
                btrfs.delete(staged)
                return
        rsync.mirror(copy, path, "--checksum")
        programs.run("sync", "--file-system", path, timeout=3600)

    def drop_working_copy(self, share: Share, server: Server | None) -> None:
        with self._ledger.hold_if_present(server) as record:
            if record and (entry := record.find(share.id)):
                working_copies.drop(LocalServer(self._backend, record), entry)

    def has_data(self, share: Share, server: Server | None) -> bool:
        return False  # All that it knows of is in the state directory.

    def own_records(self) -> Iterator[Path]:
        return iter(())

    def _require_replaceable(self, local: LocalServer, entry: Entry) -> None:
        places.require_mounted(local, entry)
        if entry.is_directory:
            self._require_alone(local, entry, "restored")
        else:
            self._require_not_shared(local, entry, "restored")
            require_no_subvolume_in(local, entry, "A restore")


def _archive_of(directory: Path) -> Archive:
    chunks = programs.output_of(*streams.packing(directory), timeout=LONGEST_SECONDS)
    return Archive(chunks, directory_trees.usage(directory))
