"""Finding out what else uses a share's files, before a change that would take them away."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skerry.core.errors import Refusal
from skerry.host.shell import printable
from skerry.share.drivers.linux import paths, sizes
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.records import Entry, MachineRecord

SNAPSHOTS = ".skerry-snapshots"
_SYSTEM = ("/boot", "/dev", "/etc", "/proc", "/root", "/run", "/sys", "/usr")
_HOLDING_SYSTEM = ("/home", "/opt", "/tmp", "/var/lib", "/var/log", "/var/spool")


class Use(NamedTuple):
    """Something that serves a directory."""

    what: str
    directory: str
    entry: Entry | None = None  # If it is a managed export.


def name_of(protocol: str, export: str) -> str:
    return f"the {protocol} export {export}"


def all_uses(server: FileServer, record: MachineRecord) -> list[Use]:
    found = [
        Use(name_of(kind, each.name), each.directory, record.exporting(kind, each.name))
        for kind, each in server.exports()
        if not (kind == "NFS" and server.nfs and server.nfs.is_bare_root(each.name))
    ]
    found += [Use(*each) for each in (server.samba.other_directories() if server.samba else ())]
    found = [use for use in found if use.directory.startswith("/")]
    real = paths.resolve(server.shell, [use.directory for use in found])
    return [use._replace(directory=real[use.directory]) for use in found]


def serving(server: FileServer, uses: list[Use], directory: str) -> Iterator[Use]:
    """Yield the uses through which a client reaches all of a directory."""
    own = server.mounts.location(directory)
    for use in uses:
        if any(map(own.is_within, server.mounts.reached_from(use.directory))):
            yield use


def reading(server: FileServer, uses: list[Use], directory: str) -> Iterator[Use]:
    """Like `serving`, but with a read-only NFSv4 root too, which keeps no share from a delete."""
    yield from serving(server, uses, directory)
    if (nfs := server.nfs) and (root := nfs.root) and nfs.is_bare_root(root):
        use, mounts = Use(name_of("NFS", root), root), server.mounts
        if nfs.crosses_mounts(root):
            yield from serving(server, [use], directory)
        elif mounts.location(directory).is_within(mounts.location(root)):
            yield use


def co_owners(server: FileServer, record: MachineRecord, entry: Entry) -> list[Entry]:
    """Return the other managed shares that are the very same directory."""
    own = server.mounts.location(entry.directory)
    others = (each for each in record.entries if each is not entry and each.is_complete)
    return [each for each in others if server.mounts.location(each.directory) == own]


def overlapping(server: FileServer, record: MachineRecord, entry: Entry) -> list[Use]:
    """Return what else serves an entry's directory, a part of it, or a directory above it."""
    own, uses = server.mounts.location(entry.directory), all_uses(server, record)
    uses = [use for use in uses if use.entry is not entry]
    within = (
        use
        for use in uses
        if any(each.is_within(own) for each in server.mounts.reached_from(use.directory))
    )
    found = [*serving(server, uses, entry.directory), *within]
    return [use for use in found if not (use.entry and use.entry.share_id == entry.owner_id)]


def require_unmoved(server: FileServer, entry: Entry) -> None:
    """Refuse if the export, or its path, now leads to other files than it did."""
    export = server.daemon(entry.protocol).exports().get(entry.name) if entry.name else None
    path = export.directory if export else entry.directory
    if (real := paths.resolve(server.shell, [path])[path]) != entry.directory:
        raise Refusal(
            f"{entry.name or entry.directory} now leads to {printable(real)}, and no longer to "
            f"{entry.directory}. Skerry leaves both as they are."
        )
    if is_replaced(server, entry):
        raise Refusal(
            f"{entry.directory} is not the directory that Skerry managed. If its disk is not "
            "mounted, mount it. If it was replaced, unmanage it and manage it again."
        )


def is_replaced(server: FileServer, entry: Entry) -> bool:
    present = entry.inode and paths.inode_of(server.shell, entry.directory)
    return bool(entry.inode and present and not present.is_same(entry.inode))


def require_alone(server: FileServer, record: MachineRecord, entry: Entry, action: str) -> None:
    """Refuse unless the files are this entry's alone. `action` is as in "was not deleted"."""
    require_unmoved(server, entry)
    for reason in _reasons(server, record, entry):
        raise Refusal(printable(f"{entry.directory} was not {action}, because {reason}."))


def _reasons(server: FileServer, record: MachineRecord, entry: Entry) -> Iterator[str]:
    own, directory = server.mounts.location(entry.directory), Path(entry.directory)
    for use in overlapping(server, record, entry):
        yield f"{use.what} serves the same files"
    yield from inner_file_systems(server, entry.directory)
    accounts = [line.split(":") for line in server.shell.run("getent", "passwd").splitlines()]
    needed = {home: f"the home of {name}" for name, *_, home, _ in accounts if home.startswith("/")}
    needed |= {path: f"the system's {path}" for path in ("/", *_SYSTEM, *_HOLDING_SYSTEM)}
    for path, real in paths.resolve(server.shell, list(needed)).items():
        if server.mounts.location(real).is_within(own):
            yield f"it holds {needed[path]}"
    if any(map(directory.is_relative_to, _SYSTEM)):
        yield "it is a part of the machine's system"
    for other in record.entries:
        is_unrelated = other is not entry and other.share_id != entry.owner_id
        if is_unrelated and server.mounts.location(other.directory).is_within(own):
            yield f"it holds {other.directory}"


def inner_file_systems(server: FileServer, directory: str) -> Iterator[str]:
    """Say which mounts and subvolumes are inside a directory."""
    for mount in server.mounts.below(directory):
        yield f"{mount.point} is mounted inside it"
    if server.mounts.holder(directory).fstype == "btrfs":
        skipped = ("-path", f"./{SNAPSHOTS}", "-prune", "-o")
        find = ("find", ".", "-xdev", "-mindepth", "1", *skipped, "-type", "d", "-inum", "256")
        script = 'cd "$1" 2>/dev/null || exit 0; shift; exec "$@" -print -quit'
        timeout = sizes.LONG_SECONDS
        if nested := server.shell.script("find", script, directory, *find, timeout=timeout):
            yield f"the subvolume {Path(directory, nested.strip())} is inside it"
