"""An smbd that an administrator started: finding it, and starting it again as it was.

Its accounts, its domain and its modules may be anywhere on the machine. So it gets no sandbox and
no copy of its files, but its own command line, and the mounts that only it had.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

import psutil

from skerry.core.errors import DriverError
from skerry.host import mounts, namespaces, processes
from skerry.host.programs import Argument
from skerry.host.shell import Editor, LocalShell
from skerry.share.drivers.btrfs import places
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.smb.samba import CONFIG, PROGRAM
from skerry.share.drivers.ledger.records import Entry, SambaRecord
from skerry.share.drivers.samba.daemon import ForeignSamba, default_config

# Where it finds the shares that Skerry makes. Its users cannot enter the state directory.
EXPORTS = Path("/run/skerry-shares")

_COMPANIONS = ("winbindd", "nmbd")
_FOREGROUND = ("--foreground", "--no-process-group")
_MODES = (*_FOREGROUND, "-F", "-D", "--daemon", "-i", "--interactive")
_LASTING = ("private dir", "state directory")
_PASSING = ("lock directory", "cache directory", "pid directory", "ncalrpc dir")
_UNMOUNTING = 'while [ "$1" != -- ]; do umount --lazy "$1"; shift; done; shift; exec "$@"'


def find(local: LocalServer) -> psutil.Process | None:
    """Return the smbd that listens, unless it is Skerry's."""
    if (first := local.daemon(PROGRAM)) is None or is_skerrys(first):
        return None
    if _listens(first):  # Otherwise it may be a child that an earlier one has left.
        return first
    return next(filter(_listens, namespaces.processes(local.record.namespace)), None)


def is_skerrys(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return _named_config(process) == CONFIG
    return False


def samba_of(local: LocalServer, process: psutil.Process) -> ForeignSamba:
    shell = LocalShell.of_process(process.pid)
    editor = Editor(shell, local.directory / "originals")
    return ForeignSamba(shell, editor, _named_config(process) or _default_config(process))


def directory_of(local: LocalServer, entry: Entry) -> Path:
    return Path(entry.foreign_directory or EXPORTS / f"{local.record.key}-{entry.name}")


def refresh(local: LocalServer) -> None:
    """Record the running smbd and where its shares have their data, or say why that fails."""
    if (process := find(local)) is None:
        return
    record, root = local.record, processes.root(process)
    _require_in_reach(process, samba := samba_of(local, process))
    paths = ((name, Path(path)) for name, path in samba.directories().items())
    directories = {name: str(path) for name, path in paths if not _is_own(path)}
    earlier = record.foreign_samba.places if record.foreign_samba else {}
    covered = {each for each in earlier if _is_at(root, Path(each), _cover(local))}
    present = (Path(each) for each in directories.values() if each not in covered)
    found = places.View(local, process.pid).places_of(present, earlier)
    found |= {each: earlier[each] for each in directories.values() if each in covered}
    lasting = [*samba.files, *map(samba.parameter, _LASTING)]
    if record.foreign_samba and local.runs(PROGRAM):  # It then also has mounts of Skerry's.
        commands, private = record.foreign_samba.commands, record.foreign_samba.mounts
    else:
        others = (directory for _, directory in samba.other_directories())
        used = [*lasting, *map(samba.parameter, _PASSING), *directories.values(), *others]
        commands = [*map(_command_of, filter(None, [*map(local.daemon, _COMPANIONS), process]))]
        private = dict(_private_mounts(process, used))
    record.foreign_samba = SambaRecord(
        commands=commands,
        mounts=private,
        files=[str(_on_machine(local, private, Path(each))) for each in lasting],
        directories=directories,
        places=found,
        domain=samba.domain,
    )


def start(local: LocalServer) -> psutil.Process:
    """Return smbd, which is started if need be."""
    if process := find(local):
        return process
    recorded = local.record.foreign_samba
    assert recorded
    accounts = (path for point, path in recorded.mounts.items() if point.startswith("/etc/"))
    for path in filter(None, (*recorded.files[:1], *accounts)):
        if not Path(path).exists():
            raise DriverError(f"The share server's Samba cannot start without {path}.")
    view: list[Argument] = ["unshare", "--mount", "--propagation=slave", "sh", "-ec", _UNMOUNTING]
    view += ["sh", *_dead_mounts(local, recorded), "--"]
    view += ["bwrap", "--cap-add", "ALL", "--dev-bind", "/", "/", *_mount_options(local, recorded)]
    for command in recorded.commands:
        if (name := Path(command[0]).name) == PROGRAM:
            local.launch_unconfined(name, [*view, *command], lambda: find(local))
        elif not local.daemon(name):
            local.launch_unconfined(name, [*view, *command])
    if (process := find(local)) is None:
        raise DriverError("Samba has ended unexpectedly.")
    return process


def has_files(local: LocalServer, process: psutil.Process, entry: Entry) -> bool:
    directory = directory_of(local, entry)
    return _is_at(processes.root(process), directory, local.path(entry.subvolume))


def mount_files(local: LocalServer, process: psutil.Process, entry: Entry) -> None:
    """Let smbd find an entry's files at its directory."""
    if not has_files(local, process, entry):
        unmount_files(local, process, entry)
        point = processes.resolve(root := processes.root(process), directory_of(local, entry))
        mounts.inject(process.pid, local.path(entry.subvolume), point)
        if _is_own(point):
            (root / EXPORTS.relative_to("/")).chmod(0o711)


def unmount_files(local: LocalServer, process: psutil.Process, entry: Entry) -> None:
    point = processes.resolve(processes.root(process), directory_of(local, entry))
    mounts.remove_injected(process.pid, point)


def clear_mounts(local: LocalServer) -> None:
    """Remove what an smbd that has ended leaves, if it shared the machine's mounts."""
    for point in EXPORTS.glob(f"{local.record.key}-*"):
        mounts.unmount_below(point)
        with suppress(FileNotFoundError):
            point.rmdir()


def _named_config(process: psutil.Process) -> str | None:
    return processes.option(process, "-s") or processes.option(process, "--configfile")


@lru_cache
def _default_config(process: psutil.Process) -> str:
    return default_config(LocalShell.of_process(process.pid))


def _listens(process: psutil.Process) -> bool:
    with suppress(psutil.Error, OSError):
        if process.name() == PROGRAM:
            own = Path(f"/proc/{process.pid}")
            rows = (row.split() for file in own.glob("net/tcp*") for row in _lines(file))
            listening = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}
            return not listening.isdisjoint(_open_files(own))
    return False


def _lines(file: Path) -> list[str]:
    return file.read_text().splitlines()[1:]


def _open_files(process: Path) -> Iterator[str]:
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            yield str(descriptor.readlink())


def _require_in_reach(process: psutil.Process, samba: ForeignSamba) -> None:
    """Refuse an smbd whose files do not say what it serves, or lead to another smbd."""
    if not (_named_config(process) or "/").startswith("/"):
        raise DriverError("smbd was given its file by a relative path, so it cannot reload that.")
    if processes.option(process, "--option"):
        raise DriverError("smbd was started with --option, so its files do not say all.")
    status = Path(f"/proc/{process.pid}/status").read_text()
    if samba.pid != int(re.findall(r"NSpid:.*\s(\d+)", status)[0]):
        raise DriverError(
            f"Another smbd has the same 'pid directory', {samba.parameter('pid directory')}, "
            "and would get the messages for this one."
        )


def _command_of(process: psutil.Process) -> list[str]:
    arguments = (each for each in process.cmdline()[1:] if each and each not in _MODES)
    return [process.exe(), *arguments, *_FOREGROUND]


def _private_mounts(process: psutil.Process, used: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the mounts of a process that the machine lacks, each with its source or else "".

    Only those in /etc count, and those that hold a path in use.
    """
    own, machine, root = mounts.table(process.pid), mounts.table(), processes.root(process)
    in_etc = (mount.point for mount in own if mount.point.is_relative_to("/etc"))
    paths = {*in_etc, *(processes.resolve(root, Path("/", each)) for each in used)}
    for mount in (mounts.holder(own, path) for path in paths):
        there = mounts.holder(machine, mount.point)
        if (there.number, there.inside(mount.point)) != (mount.number, mount.root):
            yield str(mount.point), str(places.reach(machine, mount.number, mount.root) or "")


def _on_machine(local: LocalServer, private: Mapping[str, str], path: Path) -> Path:
    """Return what a path of smbd's leads to. A directory of Skerry's stands in for a tmpfs."""
    if not (point := max(filter(path.is_relative_to, private), key=len, default=None)):
        return path
    source = private[point] or local.directory / "samba/mounts" / quote(point, safe="")
    return source / path.relative_to(point)


def _dead_mounts(local: LocalServer, recorded: SambaRecord) -> set[Path]:
    """Return the shares' mounts of a subvolume that a revert has deleted. Nothing can cover one."""
    paths = map(Path, recorded.places)
    points = {_on_machine(local, recorded.mounts, each.parent) / each.name for each in paths}
    return {m.point for m in mounts.table() if m.point in points and m.root.name == "deleted"}


def _mount_options(local: LocalServer, recorded: SambaRecord) -> Iterator[Argument]:
    """Give each share its files. If their disk is absent, cover what is there in their place."""
    private = {point: s for point, s in recorded.mounts.items() if not s or Path(s).exists()}
    for point in sorted(private):
        source = _on_machine(local, private, Path(point))
        if not private[point]:
            source.mkdir(parents=True, exist_ok=True)
        yield from ("--bind", source, point)
    for directory, place in sorted(recorded.places.items()):
        there = _on_machine(local, private, Path(directory))
        if place and places.is_mounted(place) and (path := local.path(place)).is_dir():
            if not _is_at(Path("/"), there, path):
                yield from ("--bind", path, directory)
        elif place and there.is_dir():
            _cover(local).mkdir(mode=0, parents=True, exist_ok=True)
            yield from ("--ro-bind", _cover(local), directory)


def _cover(local: LocalServer) -> Path:
    return local.directory / "samba/absent"


def _is_own(directory: Path) -> bool:
    return directory.is_relative_to(EXPORTS)


def _is_at(root: Path, directory: Path, wanted: Path) -> bool:
    with suppress(OSError):
        return (root / processes.resolve(root, directory).relative_to("/")).samefile(wanted)
    return False
