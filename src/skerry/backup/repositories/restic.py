"""The real repository. It works with restic 0.14, which Debian 12 has, and with later ones."""

import codecs
import hashlib
import os
import re
import secrets
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from skerry.backup.repositories import restic_process
from skerry.backup.repositories.protocol import (
    Archive,
    Content,
    Directory,
    Listed,
    Progress,
    Stored,
    form_and_name,
)
from skerry.backup.repositories.restic_process import ResticFailed
from skerry.backup.settings import BackupSettings
from skerry.core import files
from skerry.core.errors import DriverError, Unavailable
from skerry.core.locks import KeyedLock
from skerry.core.table import new_id
from skerry.host import programs
from skerry.host.programs import Argument
from skerry.host.requirements import Program

RESTIC = Program("restic", "restic")

_TAG = "skerry"  # Every snapshot of Skerry's has it, and no other is touched.
# Reading must work when the repository is full, read-only or locked by a machine that has died.
# Skerry prunes nothing meanwhile, and another's prune can only make the reading fail.
_NO_LOCK = "--no-lock"
_SCRYPT = {"n": 1 << 14, "r": 8, "p": 1}
_SNAPSHOTS_AT_ONCE = 1000  # As arguments of one command.
_NEARLY_FULL = 0.9
_COUNTED = re.compile(rb"(\d+) / (\d+) packs")
_EXISTS = re.compile("already (exists|initialized)")
_SPARSE_SINCE, _RESTORE_PROGRESS_SINCE = (0, 15), (0, 16)


class _Message(Struct):
    """A line of `backup --json` or `restore --json`."""

    total_bytes: int | None = None
    bytes_done: int = 0
    bytes_restored: int = 0
    snapshot_id: str | None = None
    total_bytes_processed: int = 0
    data_added: int = 0


class _Snapshot(Struct):
    id: str
    time: str  # With nanoseconds.
    tags: list[str]


class Restic:
    requirements = (RESTIC,)

    def __init__(self, settings: BackupSettings, state_dir: Path) -> None:
        self._settings = settings
        place = settings.repository or str(state_dir / "repository")
        self._place = str(Path(place).expanduser()) if place.startswith("~") else place
        self._password = Path(settings.password_file or state_dir / "repository.password")
        self._cache = state_dir / "repository-cache"
        self._runs = state_dir / "repository-runs"  # A file for each run that may hold a lock.
        self._running: set[Path] = set()
        self._locks = KeyedLock()
        self.address = re.sub(r"(?<=://)([^:/@]*):[^/]*@", r"\1@", self._place)

    def create(self) -> None:
        with self._locks.hold("create"):
            if not (self._settings.password_file or self._password.exists()):
                files.write(self._password, secrets.token_urlsafe(32).encode())
            try:
                self._output("init")
            except DriverError as error:
                if not _EXISTS.search(str(error)):
                    raise

    def derived_key(self, purpose: str) -> bytes:
        """The hash is slow, because a person may have chosen the password."""
        return hashlib.scrypt(self._read_password(), salt=purpose.encode(), **_SCRYPT, dklen=32)

    def store(
        self, content: Content, tags: Mapping[str, str], parent: str | None, progress: Progress
    ) -> tuple[Stored, int]:
        form, name = form_and_name(content)
        command = ["backup", "--json", "--host", _TAG, "--tag", _TAG]
        command += [f"--tag={key}={value}" for key, value in tags.items()]
        if isinstance(content, Archive):
            if self.may_have_stale_lock:  # A stream cannot be tried twice.
                self.unlock()
            progress.total = content.size
            feed = _counted(content.chunks, progress)
            printed = self._run(
                *command, "--stdin", f"--stdin-filename={name}", tick=progress, feed=feed
            )
            summary = _last_message(printed, Progress())
        else:
            parent = parent if isinstance(content, Directory) else None
            command += [f"--parent={parent}" if parent else "--force", "--", name]
            printed = self._run(*command, tick=progress, cwd=content.path.parent)
            try:
                summary = _last_message(printed, progress)
            except DriverError as error:
                if not (parent and parent[:8] in str(error)):
                    raise
                return self.store(content, tags, None, progress)  # Someone has removed the parent.
        if not summary.snapshot_id:
            raise DriverError("restic did not say which snapshot it had made.")
        stored = Stored(summary.snapshot_id, form, name, summary.total_bytes_processed)
        return stored, summary.data_added

    def restore(
        self, stored: Stored, directory: Path, progress: Progress, used_bytes: int = 0
    ) -> None:
        target = directory / stored.name
        fills_holes = stored.form != "directory" and self._version < _SPARSE_SINCE
        if fills_holes and used_bytes < _NEARLY_FULL * stored.size:
            # `dump` takes twice as long as `restore`, but no room for the holes.
            files.write_sparse(self.read(stored, progress), target)
            return
        command: list[Argument] = ["restore", _NO_LOCK, stored.snapshot, "--target", directory]
        command += ["--sparse"] if self._version >= _SPARSE_SINCE else []
        command += ["--json"] if self._version >= _RESTORE_PROGRESS_SINCE else []
        progress.total, is_silent = stored.size, self._version < _RESTORE_PROGRESS_SINCE
        _last_message(self._run(*command, tick=progress, counts_writes=is_silent), progress)
        if not target.exists():
            raise DriverError(f"The snapshot {stored.snapshot} does not hold '{stored.name}'.")
        if fills_holes:
            programs.run("fallocate", "--dig-holes", target, timeout=restic_process.LONGEST_SECONDS)

    def read(self, stored: Stored, progress: Progress) -> Iterator[bytes]:
        progress.total = stored.size
        printed = self._run("dump", _NO_LOCK, stored.snapshot, f"/{stored.name}", tick=progress)
        return _counted(printed, progress)

    def snapshots(self) -> list[Listed]:
        printed = self._output("snapshots", "--json", _NO_LOCK, "--tag", _TAG)
        found = msgspec.json.decode(printed, type=list[_Snapshot] | None) or []
        return sorted(map(_listed, found), key=lambda each: each.time)

    def remove(self, snapshots: Collection[str], progress: Progress) -> None:
        waiting = list(snapshots)
        for start in range(0, len(waiting), _SNAPSHOTS_AT_ONCE):
            self._output("forget", *waiting[start : start + _SNAPSHOTS_AT_ONCE], tick=progress)
        try:
            self._output("prune", tick=progress)
        except DriverError:  # It may be full. This frees what it can without writing data.
            self._output("prune", "--max-repack-size=0", tick=progress)

    def check(self, progress: Progress) -> None:
        for chunk in self._run("check", "--read-data", _NO_LOCK, tick=progress):
            for done, total in _COUNTED.findall(chunk):
                progress.done, progress.total = int(done), int(total)

    @property
    def may_have_stale_lock(self) -> bool:
        return bool(self._ended_runs())

    def unlock(self) -> None:
        ended = self._ended_runs()
        self._output("unlock")
        for run in ended:
            run.unlink(missing_ok=True)

    @cached_property
    def _version(self) -> tuple[int, ...]:
        _require_restic()
        found = re.search(r"(\d+)\.(\d+)", programs.run("restic", "version"))
        return tuple(map(int, found.groups())) if found else ()

    def _ended_runs(self) -> list[Path]:
        return [run for run in files.children(self._runs) if run not in self._running]

    def _output(self, *arguments: Argument, tick: Progress | None = None) -> bytes:
        return b"".join(self._run(*arguments, tick=tick or Progress()))

    def _run(
        self,
        *arguments: Argument,
        tick: Progress,
        cwd: Path | None = None,
        feed: Iterable[bytes] | None = None,
        counts_writes: bool = False,
    ) -> Iterator[bytes]:
        """Run restic, and again while the repository is locked, if no input has been used up."""
        command, patience = self._command(arguments), self._settings.retry_seconds
        deadline = time.monotonic() + patience

        def report(written: int) -> None:
            if counts_writes:
                tick.done = written
            tick.tick()

        while True:
            try:
                with self._marked(arguments):
                    yield from restic_process.run(
                        command, self._environment(), patience, report, cwd=cwd, feed=feed or ()
                    )
                return
            except ResticFailed as error:
                if not error.is_locked or feed or time.monotonic() > deadline:
                    raise DriverError(f"The repository {self.address} failed: {error}") from None
            self.unlock()
            tick.tick()
            time.sleep(1)

    @contextmanager
    def _marked(self, arguments: tuple[Argument, ...]) -> Iterator[None]:
        """Leave a file behind if a run that takes a lock does not end well."""
        if _NO_LOCK in arguments or arguments[0] in ("init", "unlock"):
            yield
            return
        self._running.add(run := self._runs / new_id())
        try:
            with suppress(OSError):  # A full disk must not keep a prune from running.
                self._runs.mkdir(exist_ok=True)
                run.touch()
            yield
            run.unlink(missing_ok=True)
        finally:
            self._running.discard(run)

    def _read_password(self) -> bytes:
        password = self._password.expanduser()
        try:
            text = password.read_bytes().removeprefix(codecs.BOM_UTF8).strip()  # As restic does.
        except OSError as error:
            problem = f"The repository's password cannot be read from {password}"
            raise Unavailable(f"{problem}: {error.strerror}.") from None
        if not text:
            raise Unavailable(f"The repository's password file, {password}, is empty.")
        return text

    def _command(self, arguments: Iterable[Argument]) -> list[Argument]:
        _require_restic()
        self._read_password()  # restic's own message would not say which file is at fault.
        password = self._password.expanduser()
        cache = "--no-cache" if self._place.startswith("/") else f"--cache-dir={self._cache}"
        options = (f"--option={key}={value}" for key, value in self._settings.options.items())
        return ["restic", f"--password-file={password}", cache, *options, *arguments]

    def _environment(self) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RESTIC_REPOSITORY", "RESTIC_PASSWORD"))
        }
        # The address may hold a password, and anyone can read a command line.
        own = {"RESTIC_REPOSITORY": self._place, "RESTIC_PROGRESS_FPS": "1"}
        return inherited | programs.ENVIRONMENT | self._settings.environment | own


def _require_restic() -> None:
    if blocker := RESTIC.blocker():
        raise Unavailable(f"Backups cannot run: {blocker.problem} ({blocker.remedy}).")


def _counted(chunks: Iterable[bytes], progress: Progress) -> Iterator[bytes]:
    for chunk in chunks:
        progress.done += len(chunk)
        yield chunk


def _last_message(printed: Iterable[bytes], progress: Progress) -> _Message:
    """Follow restic's lines of JSON, and return its summary."""
    summary, rest = _Message(), b""
    for chunk in printed:
        *lines, rest = (rest + chunk).split(b"\n")
        for _, brace, fields in (line.partition(b"{") for line in lines):
            with suppress(msgspec.DecodeError):  # Older versions print sentences too.
                message = msgspec.json.decode(brace + fields, type=_Message)
                if message.snapshot_id:
                    summary = message
                elif message.total_bytes:
                    progress.done = message.bytes_done or message.bytes_restored
                    progress.total = message.total_bytes
    return summary


def _listed(snapshot: _Snapshot) -> Listed:
    taken = datetime.fromisoformat(snapshot.time).astimezone(UTC).replace(tzinfo=None)
    tags = {key: value for key, _, value in (tag.partition("=") for tag in snapshot.tags)}
    return Listed(snapshot.id, taken, tags)
