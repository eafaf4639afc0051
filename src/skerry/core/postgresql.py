"""PostgreSQL: its connections, and the lock that lets one writer in at a time."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

# A node that freezes while it holds the lock is cut off after a minute.
_WRITE_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '60s', true), "
    "pg_advisory_xact_lock(hashtext('skerry'))"
)
# Both ends give a connection up within seconds of the other's going, and its locks with it.
_CONNECTING = {
    "connect_timeout": 10,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "tcp_user_timeout": 6000,
    "options": "-c tcp_keepalives_idle=2 -c tcp_keepalives_interval=1 -c tcp_user_timeout=6000",
}


class Postgresql:
    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        self.engine = sa.create_engine(
            sa.make_url(url).set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            connect_args=_CONNECTING,
            **options,
        )
        self._turn = threading.Lock()  # So that those who wait hold no connection.

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._turn, self.engine.begin() as connection:
            connection.exec_driver_sql(_WRITE_LOCK)
            yield connection

    def close(self) -> None:
        self.engine.dispose()
