"""PostgreSQL: its connections, and the lock that lets one writer in at a time."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from skerry.core.errors import Invalid
from skerry.core.rehearsal import Rehearsal

# It says whether it had to wait. A node that freezes with the lock is cut off after a minute.
_WRITE_LOCK = """
    SELECT CASE WHEN pg_try_advisory_xact_lock(hashtext('skerry')) THEN false
                ELSE pg_advisory_xact_lock(hashtext('skerry')) IS NOT NULL END,
        set_config('idle_in_transaction_session_timeout', '60s', true)
"""
_CONTENDED_SECONDS = 60
_TURN_SECONDS = 90
_CLIENT_DEFAULTS = {
    "client_encoding": "UTF8",  # Or a database in SQL_ASCII would answer in bytes.
    # Each end drops the connection, and so its locks, within seconds of losing the other.
    "connect_timeout": "10",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "tcp_user_timeout": "6000",
}
# These are not sent as `options`, which are the user's, and which PgBouncer refuses.
_SERVER_DEFAULTS = """
    SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
        ('tcp_keepalives_idle', '2'), ('tcp_keepalives_interval', '1'), ('tcp_user_timeout', '6000')
    ) AS defaults (name, wanted) USING (name) WHERE source <> 'client'
"""
_HOLDS_A_CLOUD = "SELECT to_regclass('alembic_version') IS NOT NULL"
_RECONNECT_SECONDS = 1


class Postgresql:
    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        given = sa.make_url(url)
        self._url = given.set(
            drivername="postgresql+psycopg", query={**_CLIENT_DEFAULTS, **given.query}
        )
        self._options = options
        self.engine = self._create_engine()
        # Threads wait here first, so that waiting takes no connection.
        self._turn = threading.Lock()
        self._contended_until = 0.0

    @property
    def is_contended(self) -> bool:
        """Whether a write has lately had to wait for another process's."""
        return time.monotonic() < self._contended_until

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._in_turn() as connection:
            self._note_wait(connection.exec_driver_sql(_WRITE_LOCK).scalar_one())
            yield connection

    @contextmanager
    def rehearsing(self, rehearsal: Rehearsal) -> Iterator[sa.Connection]:
        """Write as `writing` does, but take the lock only at the end. It may raise `Overtaken`."""
        with self._in_turn() as connection:
            with rehearsal.running(connection):
                yield connection
            self._note_wait(rehearsal.perform(connection, _WRITE_LOCK)[0])

    @contextmanager
    def _in_turn(self) -> Iterator[sa.Connection]:
        if not self._turn.acquire(timeout=_TURN_SECONDS):
            raise sa.exc.TimeoutError(f"No write could begin for {_TURN_SECONDS} seconds.")
        try:
            with self.engine.begin() as connection:
                yield connection
        finally:
            self._turn.release()

    def _note_wait(self, has_waited: bool) -> None:
        if has_waited:
            self._contended_until = time.monotonic() + _CONTENDED_SECONDS

    @contextmanager
    def retrying_engine(self) -> Iterator[sa.Engine]:
        engine, closing = self._create_engine(pool_size=4, max_overflow=2), threading.Event()

        def connect(dialect: Any, _: object, arguments: Any, keywords: Any) -> Any:
            while True:
                with suppress(dialect.dbapi.OperationalError):
                    return dialect.connect(*arguments, **keywords)
                if closing.wait(_RECONNECT_SECONDS):
                    return None  # SQLAlchemy tries once more, and raises.

        sa.event.listen(engine, "do_connect", connect)
        try:
            yield engine
        finally:
            closing.set()
            engine.dispose()

    def verify(self) -> None:
        """Refuse a pooler that moves a client between sessions, which hold our locks."""
        engine = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        with engine.connect() as one, engine.connect() as other:
            sessions = [
                each.exec_driver_sql("SELECT pg_backend_pid()").scalar()
                for each in (one, one, other, other, one)
            ]
        if sessions[0] == sessions[2] or len({*sessions[:2], sessions[4]}) > 1:
            raise Invalid(
                "The database is behind a pooler that shares sessions between connections, and "
                "Skerry keeps locks and prepared statements in its sessions. Set pool_mode = "
                "session in PgBouncer, or connect to PostgreSQL itself."
            )

    def close(self) -> None:
        self.engine.dispose()

    def _create_engine(self, **options: int) -> sa.Engine:
        engine = sa.create_engine(self._url, pool_pre_ping=True, **{**self._options, **options})
        sa.event.listen(engine, "connect", _configure)
        return engine


def _configure(connection: Any, _record: object) -> None:
    _require_unicode(connection)
    connection.execute(_SERVER_DEFAULTS)
    connection.commit()


def _require_unicode(connection: Any) -> None:
    """Refuse a database that cannot store every name, unless it already holds a cloud."""
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8" and not connection.execute(_HOLDS_A_CLOUD).fetchone()[0]:
        connection.close()
        raise Invalid(
            f"The database has the encoding {encoding}, and must have UTF8. Make one with "
            "`createdb --encoding UTF8 --template template0 NAME`."
        )
