"""The `linux` driver's calls that copy a share from or to a directory of Skerry's machine."""

import os
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.host import programs, rsync
from skerry.host.shell import LocalShell, Shell
from skerry.share.drivers.linux import other_exports
from skerry.share.drivers.linux.backups import LinuxBackups
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.shares import require_deletable
from skerry.share.drivers.linux.sizes import LONG_SECONDS
from skerry.share.drivers.protocol import Server, Share

_REMOTE = "host:./"  # `SshShell.rsync_options` says which host and which directory.
_FILES_WENT_AWAY = (23, 24)
# A directory that goes away meanwhile is no failure.
_DIRECTORIES = r"""cd "$1"; find . -xdev -type d -printf '%i %p\0' || :"""
_CHANGED = """
cd "$1"; find . -xdev -type f -newerct "@$2" -print0
xargs -0 -r sh -c 'find "$@" -maxdepth 1 -type f -print0' sh
"""
_OPTIONS = (
    *rsync.EVERYTHING,
    *("--one-file-system", "--force", "--modify-window=-1"),
    # These attributes are a file system's own. ACLs are copied by --acls.
    *("--filter=-x system.*", "--filter=-x btrfs.*", "--filter=-x trusted.SGI_*"),
)


class LinuxMigration(LinuxBackups):
    def copy_to(self, share: Share, target: Path, server: Server | None, *, is_last: bool) -> None:
        self._copy(share, target, server, is_source=True, is_last=is_last)

    def copy_from(
        self, share: Share, source: Path, server: Server | None, *, is_last: bool
    ) -> None:
        self._copy(share, source, server, is_source=False, is_last=is_last)

    def require_files(self, share: Share, server: Server | None) -> None:
        self._present(share, server)

    def _copy(
        self, share: Share, local: Path, server: Server | None, *, is_source: bool, is_last: bool
    ) -> None:
        with self._managed(server) as managed:
            machine, entry = managed.server, managed.record.get(share.id)
            if not machine.has("rsync"):
                raise Refusal(f"A migration needs rsync, which {machine.host} does not have.")
            if machine.nfs and (required := machine.nfs.flavors(entry.name or "")):
                raise Refusal(f"The share requires sec={min(required)}, which would be lost.")
            here, there = (LocalShell(()), str(local)), (machine.shell, entry.directory)
            (shell, source), (target_shell, target) = (there, here) if is_source else (here, there)
            if not is_last:
                now = shell.run("date", "+%s")
                entry.copy_began = int(now) - 1  # A file system's clock lags a little.
                managed.save()
        require_deletable(managed, entry, "moved")
        ends = [_REMOTE, f"{local}/"] if is_source else [f"{local}/", _REMOTE]
        first_pass = self._records.first_pass(share.id)
        if is_last:
            changed = _changed_files(shell, source, entry.copy_began or 0, first_pass)
            listed = ["--ignore-times", "--from0", "--files-from=-"]
            _rsync(machine, entry.directory, [*listed, *ends], changed, is_last=True)
        else:
            files.write(first_pass, os.fsencode(_directories(shell, source)))
        _rsync(machine, entry.directory, ["--delete-before", *ends], b"", is_last=is_last)
        target_shell.run("sync", "--file-system", target, timeout=3600)
        other_exports.require_unmoved(machine, entry)
        if is_last:
            files.remove(first_pass)


def _directories(shell: Shell, top: str) -> str:
    return shell.script("find", _DIRECTORIES, top, timeout=LONG_SECONDS)


def _changed_files(shell: Shell, top: str, since: int, first_pass: Path) -> bytes:
    """List the files that rsync might pass over, since it compares only their size and time.

    They were written or renamed after the first pass began, or their directory was moved.
    """
    before = os.fsdecode(first_pass.read_bytes()) if first_pass.exists() else ""
    moved = {*_directories(shell, top).split("\0")} - {*before.split("\0")}
    stdin = "".join(f"{each.partition(' ')[2]}\0" for each in moved)
    found = shell.script("find", _CHANGED, top, str(since), stdin=stdin, timeout=LONG_SECONDS)
    return os.fsencode(found)


def _rsync(
    machine: FileServer, directory: str, arguments: list[str], stdin: bytes, *, is_last: bool
) -> None:
    """Before the last pass clients still write, and what that disturbs is copied again."""
    command = ["rsync", *_OPTIONS, *machine.shell.rsync_options(directory), *arguments]
    done = machine.shell.run_client(command, stdin, LONG_SECONDS)
    if done.returncode and (is_last or done.returncode not in _FILES_WENT_AWAY):
        reason = programs.gist(done.stderr.decode(errors="replace"))
        raise DriverError(f"The copy between Skerry and {machine.host} failed: {reason}")
