"""A cloud's records, settings and secrets in one file. Shares' and disks' data is not in it."""

import gzip
import io
import shutil
import sqlite3
import tarfile
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode

import msgspec
import sqlalchemy as sa

from skerry.core import files, schema
from skerry.core.clock import Clock
from skerry.core.errors import Invalid, Unavailable
from skerry.host import programs
from skerry.host.programs import Argument
from skerry.host.requirements import Program
from skerry.node import migrations
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory

_DATABASE, _SETTINGS, _CLOUDS, _FORMAT = "database", "settings.json", "clouds.yaml", "format"
_SECONDS = 3600


def write(state: StateDirectory, settings: Settings, revision: str, target: Path) -> None:
    """Write a backup, even while the cloud runs. Pending operations resume after a restore."""
    with TemporaryDirectory(dir=state.path) as scratch, files.building(target) as partial:
        collect(state, settings, revision, Path(scratch))
        with tarfile.open(partial, "w:gz") as archive:
            for file in files.children(Path(scratch)):
                archive.add(file, file.name)


def collect(state: StateDirectory, settings: Settings, revision: str, directory: Path) -> None:
    """Write the files of a backup into a directory."""
    _dump(state, settings, directory / _DATABASE)
    (directory / _FORMAT).write_text(revision)
    write_settings(settings, directory)
    secrets = {
        _CLOUDS: state.clouds_yaml,
        "tls.crt": settings.tls_cert,
        "tls.key": settings.tls_key,
    }
    for name, source in secrets.items():
        if source and Path(source).expanduser().exists():
            shutil.copy(Path(source).expanduser(), directory / name)


def write_automatic(
    state: StateDirectory, settings: Settings, revision: str, occasion: str
) -> Path:
    """Write a backup into the state directory before a migration or a restore."""
    target = state.path / "backups" / f"before-{occasion}-{Clock().now():%Y%m%dT%H%M%S%f}.tar.gz"
    write(state, settings, revision, target)
    return target


def unpack(source: Path, directory: Path) -> Settings:
    """Take a backup apart, and return the settings that it was made with."""
    try:
        with tarfile.open(source) as archive:
            for name in {_DATABASE, _SETTINGS, _CLOUDS, _FORMAT, "tls.crt", "tls.key"} & {
                *archive.getnames()
            }:
                with (
                    archive.extractfile(name) or io.BytesIO() as packed,
                    files.building(directory / name) as partial,
                    partial.open("wb") as file,
                ):
                    shutil.copyfileobj(packed, file)
        return read_settings(directory)
    except (
        tarfile.TarError,
        zlib.error,
        gzip.BadGzipFile,
        EOFError,
        msgspec.DecodeError,
        FileNotFoundError,
    ):
        source.stat()
        raise Invalid(f"{source} is not a whole backup of Skerry.") from None


def read_settings(directory: Path) -> Settings:
    """Return the settings of an unpacked backup, if this release can use its database."""
    (directory / _DATABASE).stat()
    migrations.require_known((directory / _FORMAT).read_text())
    return msgspec.json.decode((directory / _SETTINGS).read_bytes(), type=Settings)


def write_settings(settings: Settings, directory: Path) -> Path:
    files.write(directory / _SETTINGS, msgspec.json.format(msgspec.json.encode(settings)))
    return directory / _SETTINGS


def install(state: StateDirectory, settings: Settings, unpacked: Path) -> None:
    """Put an unpacked backup in place. Its database is restored whole or not at all."""
    dump = unpacked / _DATABASE
    if settings.database:
        _restore_postgresql(settings.database, dump)
    else:
        state.database.touch(mode=0o600)
        _copy_sqlite(dump, state.database)
    dump.unlink()
    if (clouds := unpacked / _CLOUDS).exists():
        clouds.replace(state.clouds_yaml)
    state.remember(settings)


def _dump(state: StateDirectory, settings: Settings, target: Path) -> None:
    if settings.database:
        _run_client("pg_dump", settings.database, "--format=custom", "--file", target)
    else:
        _copy_sqlite(state.database, target)


def _restore_postgresql(url: str, dump: Path) -> None:
    """Restore a dump into an emptied database.

    pg_restore drops only what the dump holds, which would leave the tables of later formats.
    """
    tables = ", ".join(f'"{name}"' for name in schema.metadata.tables)
    with TemporaryDirectory(dir=dump.parent) as scratch:
        script = Path(scratch, "restore.sql")
        options = ("--clean", "--if-exists", "--no-owner", "--file", script, dump)
        _require_client("pg_restore")
        programs.run("pg_restore", *options, timeout=_SECONDS)
        _run_client(
            *("psql", url, "--no-psqlrc", "--single-transaction", "--set", "ON_ERROR_STOP=1"),
            *("--command", "SET client_min_messages = warning"),
            *("--command", f"DROP TABLE IF EXISTS {tables} CASCADE", "--file", script),
        )


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        try:
            old.backup(new)
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"{source} could not be copied to {target}: {error}.") from None


def _require_client(program: str) -> None:
    if blocker := Program(program, "postgresql-client").blocker():
        raise Unavailable(f"{blocker.problem} ({blocker.remedy}).")


def _run_client(program: str, url: str, *arguments: Argument) -> None:
    _require_client(program)
    parsed = sa.make_url(url).set(drivername="postgresql")
    # Keep the password out of the arguments, which anyone can read. SQLAlchemy would write a space
    # as "+", which libpq does not decode.
    public = parsed._replace(password=None).set(query={}).render_as_string()
    public += "?" + urlencode(parsed.query, doseq=True, quote_via=quote)
    password = {"PGPASSWORD": parsed.password} if parsed.password else {}
    programs.run(program, "--dbname", public, *arguments, timeout=_SECONDS, environment=password)
