"""Who else serves a subvolume's files. Ask before they are destroyed, replaced or moved."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import daemons, mounts, processes, programs
from skerry.share.drivers.btrfs import ganesha, samba
from skerry.share.drivers.btrfs.ganesha_config import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.site import Site
from skerry.share.drivers.ledger import Entry, Ledger, Place

_KERNEL_EXPORTS = Path("/var/lib/nfs/etab")


class _Export(NamedTuple):
    label: str
    directory: Path  # As its server sees it.


class _Data(NamedTuple):
    file_system: str  # Its device number.
    path: Path  # From the top of that.
    is_foreign: bool  # Whether the file system is an administrator's.


def require_none(ledger: Ledger, site: Site, entry: Entry, action: str) -> None:
    """Refuse if anything else serves the entry's files, a part of them, or a directory above.

    A share and its own snapshots do not count against each other.
    """
    record, place = site.record, entry.place
    family = [
        each
        for each in record.entries
        if each is entry or each.share == entry.name or each.name == entry.share
    ]
    users = [*_in_ledger(ledger, site, place, family), *_running(site, place, family)]
    if users:
        raise Refusal(
            f"The {'snapshot' if entry.share else 'share'} was not {action}, because its files "
            f"are also served by {_listed(users)}. Remove that first, or unmanage this one."
        )


def require_none_on_own_disks(site: Site) -> None:
    """Refuse if anything serves a part of the file systems that go with a share server."""
    if users := [user for disk in site.own_disks() for user in _running(site, Place(disk, ""), [])]:
        raise Refusal(f"The share server's file systems are also served by {_listed(users)}.")


def co_owners(site: Site, entry: Entry) -> list[Entry]:
    """Return the server's other managed shares or snapshots that are the very same subvolume."""
    others = (each for each in site.record.entries if each is not entry and each.owner_id)
    return [each for each in others if each.place == entry.place]


def limit_of(site: Site, entry: Entry) -> int:
    """Return a subvolume's limit in bytes, which is the largest size that it has as a share."""
    return max(each.size_gib for each in (entry, *co_owners(site, entry))) * GIB


def _listed(users: Collection[str]) -> str:
    return " and ".join(sorted(set(users))[:3])


def _in_ledger(ledger: Ledger, site: Site, place: Place, family: list[Entry]) -> Iterator[str]:
    """Skerry will serve these again, even if their server is not running now."""
    records = [site.record]
    if place.disk in site.record.foreign_disks:
        records += [each for each in ledger.all() if each.owner_id and each.key != site.record.key]
    for record in records:
        is_here = record is site.record
        where = "" if is_here else " of another share server"
        for each in record.entries:
            if _overlap(each.place, place) and not (is_here and each in family):
                yield f"the export /{each.name}{where}"
        if not site.beside(record).daemon(ganesha.PROGRAM):
            known = {each.served_at for each in record.entries}
            for directory, other in record.foreign_exports.items():
                if other and directory not in known and _overlap(other, place):
                    yield f"an export of {directory}{where}"


def _overlap(first: Place, second: Place) -> bool:
    one, other = f"{first.path}/".removeprefix("./"), f"{second.path}/".removeprefix("./")
    return first.disk == second.disk and (one.startswith(other) or other.startswith(one))


def _running(site: Site, place: Place, family: list[Entry]) -> Iterator[str]:
    """Look at every file server on the machine that has the file system mounted."""
    top = site.top(place.disk).resolve()
    number = mounts.holder(mounts.table(), top).number
    data = _Data(number, Path("/", place.path), place.disk in site.record.foreign_disks)
    own = site.daemon(ganesha.PROGRAM)
    for process in (*processes.named(ganesha.PROGRAM), *processes.named(samba.PROGRAM)):
        try:
            if process == own:
                yield from _of_own_server(site, process, data, family)
            else:
                yield from _using(data, process, _exports(process))
        except (DriverError, OSError, psutil.Error) as error:
            # Skerry's own file systems are private, so an unknown server raises no doubt there.
            if daemons.is_alive(process) and (data.is_foreign or process == own):
                raise Refusal(
                    f"Skerry cannot tell whether the file server with process id {process.pid} "
                    f"serves the same files, and so leaves them as they are. {error}"
                ) from None
    if _KERNEL_EXPORTS.exists():
        yield from _using(data, psutil.Process(), _kernel_exports())


def _of_own_server(
    site: Site, process: psutil.Process, data: _Data, family: list[Entry]
) -> Iterator[str]:
    # The ledger speaks for the exports that Skerry made, of which there may be a thousand.
    known = {each.export_id for each in site.exports("NFS") if not each.served_at or each in family}
    others = [
        _Export(f"the export {export.value('Pseudo') or directory}", directory)
        for export in Configuration.of(process).candidates()
        if id_of(export) not in known and (directory := directory_of(export))
    ]
    return _using(data, process, iter(others)) if others else iter(())


def _exports(process: psutil.Process) -> Iterator[_Export]:
    if process.name() == ganesha.PROGRAM:
        for export in Configuration.of(process).candidates():
            if directory := directory_of(export):
                name = export.value("Pseudo") or directory
                yield _Export(f"the export {name} of another NFS server", directory)
        return
    named = processes.option(process, "-s") or processes.option(process, "--configfile")
    if named == samba.CONFIG:
        return  # It is Skerry's, which serves only what the ledger has.
    config = [Path(process.cwd(), named)] if named else []
    shown = programs.run("nsenter", "-t", str(process.pid), "-m", "testparm", "-s", *config)
    for section, path in re.findall(r"(?m)^\[(.*)\]\n(?:\t.*\n)*?\tpath = (/.*)", shown):
        fixed = Path(path.partition("%")[0] + "x").parent if "%" in path else Path(path)
        yield _Export(f"the SMB share {section}", fixed)


def _kernel_exports() -> Iterator[_Export]:
    for path in re.findall(r"(?m)^/\S*", _KERNEL_EXPORTS.read_text(errors="surrogateescape")):
        yield _Export(f"the kernel's NFS export {path}", Path(mounts.unescape(path)))


def _using(data: _Data, process: psutil.Process, exports: Iterator[_Export]) -> Iterator[str]:
    """`exports` is read only if the process has the file system mounted."""
    table, root = mounts.table(process.pid), processes.root(process)
    if not (relevant := [mount for mount in table if mount.number == data.file_system]):
        return
    for export in exports:
        directory = processes.resolve(root, export.directory)
        holder = mounts.holder(table, directory)
        is_direct = holder in relevant and _is_related(holder.inside(directory), data.path)
        if is_direct or any(_reaches(data, mount, directory) for mount in relevant):
            yield export.label


def _reaches(data: _Data, mount: mounts.Mount, directory: Path) -> bool:
    """Whether a directory leads through the data to another mount, or has it mounted below."""
    if directory.is_relative_to(mount.point):
        return mount.inside(directory).is_relative_to(data.path)
    is_below = data.is_foreign and mount.point.is_relative_to(directory)
    return is_below and _is_related(mount.root, data.path)


def _is_related(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)
