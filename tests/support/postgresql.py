"""A private PostgreSQL, on a socket in its own directory or on a test's own network."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from skerry.host import programs

# PostgreSQL and PgBouncer refuse to run as root.
_AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
_UNPRIVILEGED = [] if os.geteuid() else _AS_NOBODY
_PGBOUNCER = """
[databases]
* = host={directory} user=skerry
[pgbouncer]
unix_socket_dir = {directory}
listen_port = 6432
auth_type = any
pool_mode = {mode}
default_pool_size = 50
"""


class PostgreSQL:
    def __init__(self, directory, address, *, durable):
        self._durable = durable
        self._address = address
        self._directory = directory
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self._numbers = itertools.count()

    def run(self, program, *arguments):
        command = [*_UNPRIVILEGED, self._programs / program]
        programs.run(*command, "--pgdata", "data", *arguments, cwd=self._directory)

    def control(self, verb):
        options = (
            f"-k {self._directory} -c listen_addresses={self._address} -c fsync={self._durable}"
        )
        self.run("pg_ctl", "--wait", "--log", "log", "--options", options, verb)

    def new_database(self, options=""):
        """Return the URL of an empty database."""
        name = f"cloud{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self._url(name)

    @contextmanager
    def away(self):
        self.control("stop")
        try:
            yield
        finally:
            self.control("start")

    @contextmanager
    def pgbouncer(self, mode):
        """Yield the URL of an empty database behind a PgBouncer."""
        file, socket = self._directory / "pgbouncer.ini", self._directory / ".s.PGSQL.6432"
        file.write_text(_PGBOUNCER.format(directory=self._directory, mode=mode))
        command = [*_UNPRIVILEGED, programs.find("pgbouncer"), "--quiet", file]
        with subprocess.Popen(command) as pooler:
            try:
                programs.wait_for(socket.exists, "PgBouncer")
                yield f"{self.new_database()}&port=6432"
            finally:
                pooler.kill()
                socket.unlink(missing_ok=True)

    def _url(self, name):
        return f"postgresql://skerry@/{name}?host={self._address or self._directory}"


@contextmanager
def running(address="", *, durable=False):
    with tempfile.TemporaryDirectory(prefix="skerry-postgresql-") as directory:
        if not os.geteuid():
            shutil.chown(directory, "nobody")
        server = PostgreSQL(Path(directory), address, durable=durable)
        server.run("initdb", "--username=skerry", "--auth=trust", "--encoding=UTF8", "--no-sync")
        Path(directory, "data/pg_hba.conf").write_text(
            "local all all trust\nhost all all all trust\n"
        )
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
