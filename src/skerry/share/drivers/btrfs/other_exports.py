"""Finding other exports of a share's files, before they are destroyed, replaced or moved.

The database does not know every user of a file. So this looks in the ledger, at every Ganesha and
Samba on the machine, and at the kernel's NFS exports. In doubt, it refuses.
"""

import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import daemons, mounts, namespaces, processes
from skerry.host.shell import printable
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs import ganesha
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.smb import foreign_process, samba
from skerry.share.drivers.ledger.records import Entry, SubvolumePath
from skerry.share.drivers.ledger.store import Ledger
from skerry.share.drivers.samba.files import fold

_KERNEL_EXPORTS = Path("/var/lib/nfs/etab")
_ENDING_SECONDS = 2


class _Export(NamedTuple):
    label: str
    directory: Path  # As its server sees it.


class _Files(NamedTuple):
    """The files in question."""

    file_system: str  # Its device number.
    path: Path  # From the top of that file system.
    is_foreign: bool  # Whether the file system is an administrator's.


def require_none(ledger: Ledger, local: LocalServer, entry: Entry, action: str) -> None:
    """Refuse if anything else serves the entry's files, a part of them, or a directory above.

    A share and its own snapshots do not count against each other.
    """
    record, subvolume = local.record, entry.subvolume
    related = [
        each
        for each in record.entries
        if each is entry or each.is_snapshot_of(entry) or entry.is_snapshot_of(each)
    ]

    def find_users() -> list[str]:
        return [
            *_served_by_ledger(ledger, local, subvolume, related),
            *_served_by_processes(local, subvolume, related),
        ]

    try:
        users = find_users()
    except Refusal:  # A file server that is just ending is still alive, but cannot be read.
        time.sleep(_ENDING_SECONDS)
        users = find_users()
    if users:
        raise Refusal(
            f"The {'snapshot' if entry.parent_name else 'share'} was not {action}, because its "
            f"files are also served by {_summary(users)}. Remove that first, or unmanage this one."
        )


def require_none_on_own_disks(local: LocalServer) -> None:
    """Refuse if anything serves a part of the file systems that go with a share server."""
    if users := [
        user
        for disk in local.own_disks()
        for user in _served_by_processes(local, SubvolumePath(disk, ""), [])
    ]:
        raise Refusal(f"The share server's file systems are also served by {_summary(users)}.")


def co_owners(local: LocalServer, entry: Entry) -> list[Entry]:
    """Return the server's other managed shares or snapshots that are the very same subvolume."""
    others = (each for each in local.record.entries if each is not entry and each.owner_id)
    return [each for each in others if each.subvolume == entry.subvolume]


def limit_of(local: LocalServer, entry: Entry) -> int:
    """Return a subvolume's limit in bytes, which is the largest size that it has as a share."""
    return max(each.size_gib for each in (entry, *co_owners(local, entry))) * GIB


def _summary(users: Collection[str]) -> str:
    return " and ".join(sorted(set(users))[:3])


def _served_by_ledger(
    ledger: Ledger, local: LocalServer, subvolume: SubvolumePath, related: list[Entry]
) -> Iterator[str]:
    """Yield the exports in the ledger, which Skerry serves again even if they are stopped now."""
    records = [local.record]
    if local.record.is_foreign(subvolume):
        records += [each for each in ledger.all() if each.owner_id and each.key != local.record.key]
    for record in records:
        is_here = record is local.record
        where = "" if is_here else " of another share server"
        for each in record.entries:
            if _overlap(each.subvolume, subvolume) and not (is_here and each in related):
                yield f"the {each.label}{where}"
        for protocol, program in (("NFS", ganesha.PROGRAM), ("CIFS", samba.PROGRAM)):
            known = {each.foreign_directory for each in record.entries if each.protocol == protocol}
            for directory, other in record.foreign_places(protocol).items():
                is_unknown = other and directory not in known and _overlap(other, subvolume)
                if is_unknown and not local.sibling(record).daemon(program):
                    yield f"an export of {directory}{where}"


def _overlap(first: SubvolumePath, second: SubvolumePath) -> bool:
    one, other = f"{first.path}/".removeprefix("./"), f"{second.path}/".removeprefix("./")
    return first.disk == second.disk and (one.startswith(other) or other.startswith(one))


def _served_by_processes(
    local: LocalServer, subvolume: SubvolumePath, related: list[Entry]
) -> Iterator[str]:
    """Yield the exports of every file server on the machine that has the file system mounted."""
    reached = Path(subvolume.mounted_at or local.top(subvolume.disk)).resolve()
    number = mounts.holder(mounts.table(), reached).number
    target = _Files(number, Path("/", subvolume.path), local.record.is_foreign(subvolume))
    own = local.daemon(ganesha.PROGRAM)
    for process in (*processes.named(ganesha.PROGRAM), *processes.named(samba.PROGRAM)):
        try:
            if process == own:
                yield from _of_own_server(local, process, target, related)
            elif process.name() == ganesha.PROGRAM:
                yield from _exports_reaching(target, process, _nfs_exports(process))
            else:
                yield from _exports_reaching(target, process, _smb_shares(local, process, related))
        except (DriverError, OSError, psutil.Error) as error:
            # Skerry's own file systems are private, so an unknown server raises no doubt there.
            if daemons.is_alive(process) and (target.is_foreign or process == own):
                raise Refusal(
                    f"Skerry cannot tell whether the file server with process id {process.pid} "
                    f"serves the same files, and so leaves them as they are. {error}"
                ) from None
    if _KERNEL_EXPORTS.exists():
        yield from _exports_reaching(target, psutil.Process(), _kernel_exports())


def _of_own_server(
    local: LocalServer, process: psutil.Process, target: _Files, related: list[Entry]
) -> Iterator[str]:
    # The exports that Skerry made were checked in the ledger. There may be a thousand of them.
    known = {
        each.export_id
        for each in local.exports("NFS")
        if not each.foreign_directory or each in related
    }
    others = [
        _Export(f"the export {export.value('Pseudo') or directory}", directory)
        for export in Configuration.of(process).candidates()
        if id_of(export) not in known and (directory := directory_of(export))
    ]
    return _exports_reaching(target, process, iter(others)) if others else iter(())


def _nfs_exports(process: psutil.Process) -> Iterator[_Export]:
    for export in Configuration.of(process).candidates():
        if directory := directory_of(export):
            name = export.value("Pseudo") or directory
            yield _Export(f"the export {name} of another NFS server", directory)


def _smb_shares(
    local: LocalServer, process: psutil.Process, related: list[Entry]
) -> Iterator[_Export]:
    if foreign_process.is_skerrys(process):
        return  # It serves only what the ledger has.
    is_own = process in namespaces.processes(local.record.namespace)
    known = {fold(each.name) for each in related if is_own and each.protocol == "CIFS"}
    found = foreign_process.samba_of(local, process)
    for name, directory in found.directories().items():
        if fold(name) not in known:
            yield _Export(printable(f"the SMB share {name}"), Path(directory))
    for what, directory in found.other_directories():
        label = f"the SMB share {what[1:-1]}" if what.startswith("[") else what
        yield _Export(printable(label), Path("/", directory))


def _kernel_exports() -> Iterator[_Export]:
    for path in re.findall(r"(?m)^/\S*", _KERNEL_EXPORTS.read_text(errors="surrogateescape")):
        yield _Export(f"the kernel's NFS export {path}", Path(mounts.unescape(path)))


def _exports_reaching(
    target: _Files, process: psutil.Process, exports: Iterator[_Export]
) -> Iterator[str]:
    """Yield the labels of those exports of a process that reach the files.

    `exports` is read only if the process has the file system mounted.
    """
    table, root = mounts.table(process.pid), processes.root(process)
    if not (relevant := [mount for mount in table if mount.number == target.file_system]):
        return
    for export in exports:
        directory = processes.resolve(root, export.directory)
        holder = mounts.holder(table, directory)
        is_direct = holder in relevant and _is_related(holder.inside(directory), target.path)
        if is_direct or any(_reaches(target, mount, directory) for mount in relevant):
            yield export.label


def _reaches(target: _Files, mount: mounts.Mount, directory: Path) -> bool:
    """Return whether a directory is reached through the files, or has them mounted below it."""
    if directory.is_relative_to(mount.point):
        return mount.inside(directory).is_relative_to(target.path)
    is_below = target.is_foreign and mount.point.is_relative_to(directory)
    return is_below and _is_related(mount.root, target.path)


def _is_related(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)
