"""The `linux` driver's calls that copy a share from or to a directory of Skerry's machine."""

import os
import time
from pathlib import Path

from skerry.core.errors import DriverError, Refusal
from skerry.host import programs, rsync
from skerry.share.drivers.linux import other_exports
from skerry.share.drivers.linux.access import LinuxAccess
from skerry.share.drivers.linux.file_server import FileServer
from skerry.share.drivers.linux.sizes import LONG_SECONDS
from skerry.share.drivers.protocol import Server, Share

_REMOTE = "host:./"  # `SshShell.rsync_options` says which host and which directory.
_FILES_WENT_AWAY = (23, 24)
_CHANGED_SINCE = 'cd "$1"; find . -xdev -type f -newerct "@$2" -print0'
_OPTIONS = (
    *rsync.EVERYTHING,
    *("--one-file-system", "--force", "--modify-window=-1"),
    # These attributes are a file system's own. ACLs are copied by --acls.
    *("--filter=-x system.*", "--filter=-x btrfs.*", "--filter=-x trusted.SGI_*"),
    f"--exclude=/{other_exports.SNAPSHOTS}",
)


class LinuxMigration(LinuxAccess):
    def copy_to(self, share: Share, target: Path, server: Server | None, *, is_last: bool) -> None:
        self._copy(share, target, server, is_source=True, is_last=is_last)

    def copy_from(
        self, share: Share, source: Path, server: Server | None, *, is_last: bool
    ) -> None:
        self._copy(share, source, server, is_source=False, is_last=is_last)

    def _copy(
        self, share: Share, local: Path, server: Server | None, *, is_source: bool, is_last: bool
    ) -> None:
        with self._managed(server) as managed:
            machine, entry = managed.server, managed.record.get(share.id)
            if not machine.has("rsync"):
                raise Refusal(f"A migration needs rsync, which {machine.host} does not have.")
            if machine.nfs and (required := machine.nfs.flavors(entry.name or "")):
                raise Refusal(f"The share requires sec={min(required)}, which would be lost.")
            if not is_last:
                now = machine.shell.run("date", "+%s") if is_source else time.time()
                entry.copy_began = int(now) - 1  # A file system's clock lags a little.
                managed.save()
        other_exports.require_alone(machine, managed.record, entry, "moved")
        ends = [_REMOTE, f"{local}/"] if is_source else [f"{local}/", _REMOTE]
        if is_last:
            # rsync passes over a file that has kept its size and its time, though it has changed.
            arguments = (entry.directory if is_source else str(local), str(entry.copy_began or 0))
            command = ("sh", "-ec", _CHANGED_SINCE, "sh", *arguments)
            if is_source:
                changed = os.fsencode(machine.shell.run(*command, timeout=LONG_SECONDS))
            else:
                changed = b"".join(programs.output_of(*command, timeout=LONG_SECONDS))
            listed = ["--ignore-times", "--from0", "--files-from=-"]
            _rsync(machine, entry.directory, [*listed, *ends], changed, is_last=True)
        _rsync(machine, entry.directory, ["--delete-before", *ends], b"", is_last=is_last)
        run = programs.run if is_source else machine.shell.run
        run("sync", "--file-system", local if is_source else entry.directory, timeout=3600)


def _rsync(
    machine: FileServer, directory: str, arguments: list[str], stdin: bytes, *, is_last: bool
) -> None:
    """Before the last pass clients still write, and what that disturbs is copied again."""
    command = ["rsync", *_OPTIONS, *machine.shell.rsync_options(directory), *arguments]
    done = machine.shell.run_client(command, stdin, LONG_SECONDS)
    if done.returncode and (is_last or done.returncode not in _FILES_WENT_AWAY):
        reason = programs.gist(done.stderr.decode(errors="replace"))
        raise DriverError(f"The copy between Skerry and {machine.host} failed: {reason}")
