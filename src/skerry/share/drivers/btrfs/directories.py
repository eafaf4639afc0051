"""The btrfs driver's calls for an adopted share that is a plain directory, and no subvolume.

Such a share has no snapshots and no checkpoints, and nothing enforces its size.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import directory_trees, programs
from skerry.share.drivers.btrfs import other_exports, other_uses, places, sizing, working_copies
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.replication import BtrfsReplication
from skerry.share.drivers.btrfs.shares import daemon_for
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Server, Share, Source, WouldLoseData


class BtrfsDirectories(BtrfsReplication):
    """A directory is measured and deleted file by file, and so without the server's lock."""

    def delete_share(self, share: Share, server: Server | None) -> None:
        if not self._is_directory(share, server):
            super().delete_share(share, server)
            return
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            path = places.require_mounted(local, entry)
            # Of two managed exports of one directory, the last to be deleted takes the files.
            takes_files = path.exists() and not other_exports.co_owners(local, entry)
            if takes_files:
                self._require_alone(local, entry, "deleted")
            daemon_for(local, entry).unexport(entry)
            working_copies.drop(local, entry)
            entry.exported = False
            self._ledger.save(local.record)
        if takes_files:
            directory_trees.remove(path)
        with self._locked(server) as local:
            if left := local.record.find(share.id):
                local.record.remove(left)
                self._ledger.save(local.record)

    def resize_share(self, share: Share, server: Server | None) -> None:
        if not self._is_directory(share, server):
            super().resize_share(share, server)
            return
        with self._locked(server) as local:
            entry = local.record.get(share.id)
            path = places.require_mounted(local, entry)
        is_smaller = share.size_gib < entry.size_gib
        if is_smaller and (used := directory_trees.usage(path)) > share.size_gib * GIB:
            raise WouldLoseData(
                f"The share holds {used / GIB:.2f} GiB, more than {share.size_gib} GiB, so it "
                "cannot shrink to that."
            )
        with self._locked(server) as local:
            local.record.get(share.id).size_gib = share.size_gib
            self._ledger.save(local.record)

    def used_bytes(self, shares: Sequence[Share], server: Server | None) -> Mapping[str, int]:
        used, directories = {}, {}
        with self._locked(server) as local:
            for share in shares:
                if (entry := local.record.find(share.id)) is None:
                    continue
                with suppress(OSError, DriverError):  # Its disk is away, or has no quotas.
                    path = places.require_mounted(local, entry)
                    if entry.is_directory:
                        directories[share.id] = path
                    else:
                        used[share.id] = sizing.used_now(local, entry)
        return used | directory_trees.brief_usage(programs.run, directories)

    def directory(self, share: Share, server: Server | None) -> Path:
        if not self._is_directory(share, server):
            return super().directory(share, server)
        with self._locked(server) as local:
            path = places.require_mounted(local, entry := local.record.get(share.id))
            self._require_alone(local, entry, "moved")  # A migration ends by deleting it.
            return path

    def checkpoint(
        self, share: Share, link: str, known: Collection[str], server: Server | None
    ) -> Source:
        if self._is_directory(share, server):
            raise Refusal(
                "The share is a plain directory, so it can have no replica and no driver-assisted "
                "migration. A host-assisted migration makes a subvolume of it."
            )
        return super().checkpoint(share, link, known, server)

    def _is_directory(self, share: Share, server: Server | None) -> bool:
        with self._ledger.hold_if_present(server) as record:
            return bool(record and (entry := record.find(share.id)) and entry.is_directory)

    def _require_alone(self, local: LocalServer, entry: Entry, action: str) -> None:
        self._require_not_shared(local, entry, action)
        other_uses.require_none(local, entry, action)
