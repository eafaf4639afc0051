"""The btrfs driver's calls that move a whole share server to another back end.

An NFS file handle holds the export's id, the file system's UUID, the subvolume's number, and the
inode's number and generation. `btrfs send` keeps none of the last four. So the images themselves
move, block by block, with the daemons' directory, and clients see only a restart.

An image and its copy have one UUID, and the kernel would confuse them. So a server is suspended,
and none of its disks is mounted, for as long as the other one may be running.
"""

import errno
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, msgpack, structs

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs, namespaces, reflinks, sparse_copy, streams
from skerry.host.interfaces import Interface
from skerry.share.drivers.btrfs import discovery, other_exports
from skerry.share.drivers.btrfs.file_servers import start_file_servers
from skerry.share.drivers.btrfs.joining import require_programs
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.servers import BtrfsServers
from skerry.share.drivers.btrfs.sizes import records
from skerry.share.drivers.ledger import migration
from skerry.share.drivers.ledger.memberships import export_paths
from skerry.share.drivers.ledger.records import pool_of_disk
from skerry.share.drivers.protocol import ExportPaths, Server, ServerInfo
from skerry.share.drivers.server_migration import Image, Part, ServerSource


class BtrfsServerMigration(BtrfsServers):
    def require_migratable(self, server: Server) -> None:
        with self._locked(server) as local:
            record = local.record
            is_built = record.namespace.startswith(self._backend.namespace_prefix)
            if not is_built or record.foreign_disks or record.foreign_exports:
                raise Refusal(
                    "The share server has daemons or disks that Skerry did not set up, so it "
                    "cannot move as a whole. Migrate its shares one by one."
                )
            if unknown := sorted(discovery.unknown_exports(local)):
                raise Refusal(f"The share server has an export that is not Skerry's: {unknown[0]}.")
            other_exports.require_none_on_own_disks(local)

    def server_source(self, server: Server) -> ServerSource:
        with self._locked(server) as local:
            local.directory.mkdir(parents=True, exist_ok=True)
            images = [_describe(disk, local.image(disk)) for disk in local.own_disks()]
            return ServerSource(migration.encode_record(local.record), local.directory, images)

    def prepare_copy(self, copy: Server, source: ServerSource) -> list[Part]:
        for kind in migration.decode_record(source).memberships:
            require_programs(kind)
        with self._ledger.hold_if_present(copy) as existing:
            record = existing or migration.empty_copy(copy, self.namespace(copy))
            migration.require_suspended(record)
            self._ledger.save(record)
            _unmount(local := LocalServer(self._backend, record))  # A trial may have been killed.
            parts = []
            for image in source.images:
                disk = migration.disk_in_copy(record, source, image.name)
                if source.address or not _link(image.path, local.image(disk)):
                    _make_room(local, disk, image)
                    offsets = {*image.parts, *sparse_copy.parts_with_data(local.image(disk))}
                    parts += [Part(image.path, disk, offset) for offset in sorted(offsets)]
            return parts

    def copy_part(self, copy: Server, part: Part, address: str | None) -> None:
        """The digests of each part are kept, so that the last pass reads only the source."""
        with self._locked(copy) as local:
            migration.require_suspended(local.record)
            image, kept = local.image(part.image), _digests(local) / f"{part.image}@{part.offset}"
            try:
                known = msgpack.decode(kept.read_bytes(), type=dict[int, bytes])
            except (FileNotFoundError, DecodeError):
                known = sparse_copy.digests(image, part.offset)
            kept.parent.mkdir(parents=True, exist_ok=True)
            files.remove(kept)  # They would be wrong if this call were killed.
            files.sync(kept.parent)
            changed = self._machine.sender(address).changed_blocks(part.source, part.offset, known)
            files.write(kept, msgpack.encode(sparse_copy.apply(image, changed, known)))

    def suspend_server(self, server: Server) -> None:
        with self._locked(server) as local:
            local.record.is_suspended = True
            self._ledger.save(local.record)
            _unmount(local)

    def finish_copy(
        self, copy: Server, source: ServerSource, interfaces: Sequence[Interface]
    ) -> tuple[ServerInfo, ExportPaths]:
        with self._locked(copy) as empty:
            migration.require_suspended(empty.record)
            record = migration.filled_copy(empty.record, source, interfaces)
            local = empty.sibling(structs.replace(record, is_suspended=False))
            self._copy_directory(local, source)
            for disk in local.own_disks():  # The file system may grow to fill its new pool.
                size = self._backend.image_size(pool_of_disk(disk))
                os.truncate(local.image(disk), max(size, local.image(disk).stat().st_size))
            try:
                _try_out(local)
            finally:
                _unmount(local)
            self._ledger.save(record)
            return record.as_server_info(running=False), export_paths(record)

    def discard_copy(self, copy: Server) -> None:
        with self._ledger.hold_if_present(copy) as record:
            if record:
                migration.require_suspended(record)
                self._erase(LocalServer(self._backend, record))

    def _copy_directory(self, local: LocalServer, source: ServerSource) -> None:
        """This removes the digests too, which no longer hold once an image has been mounted."""
        _unmount(local)  # A trial that was killed has left the shares mounted in this directory.
        local.directory.mkdir(parents=True, exist_ok=True)
        files.empty(local.directory)
        archive = self._machine.sender(source.address).archive(source.directory, ".")
        streams.unpack(archive, local.directory)
        for image in source.images:
            disk = migration.disk_in_copy(local.record, source, image.name)
            records.rename_disk(local.directory, image.name, disk)
        Ganesha(local).relocate()
        files.sync_tree(local.directory)  # The source is about to be deleted.


def _describe(disk: str, path: Path) -> Image:
    size, allocated = path.stat().st_size, reflinks.allocated(path)
    return Image(disk, path, size, allocated, sparse_copy.parts_with_data(path))


def _digests(local: LocalServer) -> Path:
    return local.directory / "digests"


def _link(source: Path, image: Path) -> bool:
    """Give an image a second name, and return whether it has that. On one disk, none is copied."""
    image.parent.mkdir(parents=True, exist_ok=True)
    try:
        with suppress(FileExistsError):
            image.hardlink_to(source)
    except OSError as error:
        if error.errno not in (errno.EXDEV, errno.EPERM, errno.EOPNOTSUPP):
            raise
        return False
    files.sync(image.parent)
    return image.samefile(source)


def _make_room(local: LocalServer, disk: str, source: Image) -> None:
    """Make the file for an image's copy. Refuse to fill a disk that other servers are on."""
    if not (image := local.image(disk)).exists():
        with files.building(image) as partial:
            os.truncate(partial, source.size)
    needed, free = (source.allocated - reflinks.allocated(image)) / GIB, local.space(disk).free
    if needed > free:
        raise DriverError(
            f"The share server needs {needed:.2f} GiB more in its new pool, which has {free} free."
        )


def _try_out(local: LocalServer) -> None:
    """Mount a copy and start its daemons, where no client can reach them."""
    for disk in local.own_disks():
        btrfs.fill_image(local.top(disk))
    for entry in local.record.entries:
        if entry.exported and not local.path(entry.subvolume).exists():
            raise DriverError(f"The copy of the share server lacks the {entry.label}.")
    if not local.record.memberships:  # A member's daemons would wait for their directory server.
        namespaces.create(local.record.namespace)
        namespaces.configure(local.record.namespace, "link set dev lo up")
        start_file_servers(local)


def _unmount(local: LocalServer) -> None:
    local.stop()
    for disk in local.own_disks():
        local.await_unmounted(disk)
