"""A node's heartbeat. Between beats it listens for what other nodes announce."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from skerry.cluster import membership
from skerry.cluster.cluster import Cluster
from skerry.cluster.leases import acquire_lease, give_up_leases
from skerry.cluster.membership import EVERYONE
from skerry.core.database import CHANNEL, Transaction
from skerry.core.fields import Json

log = logging.getLogger(__name__)


@dataclass
class Heartbeat:
    cluster: Cluster
    offers: Callable[[], Sequence[Json]]
    shared: Sequence[str]  # The back ends whose leases this node would take.
    on_work: Callable[[], object]
    on_removal: Callable[[], object]
    _stopping: threading.Event = field(default_factory=threading.Event)
    _doubt_until: float = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._connected() as connection:
            tx = Transaction(lambda: connection, self.cluster.db.clock)
            give_up_leases(tx, self.cluster.name, keep=self.shared)
            self._beat(connection)
            tx.announce(EVERYONE)
        threading.Thread(target=self._run, name="heartbeat", daemon=True).start()
        try:
            yield
        finally:
            self._stopping.set()

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        connection = self.cluster.db.own_connection()
        try:
            connection.exec_driver_sql(f"LISTEN {CHANNEL}")
            yield connection
        finally:
            connection.invalidate()

    def _run(self) -> None:
        settings, is_failing = self.cluster.settings, False
        while not self._stopping.wait(settings.beat_seconds * is_failing):
            try:
                with self._connected() as connection:
                    if is_failing:  # The others may have lost the database too.
                        self._doubt_until = time.monotonic() + settings.node_timeout
                    while not self._stopping.is_set():
                        self._beat(connection)
                        is_failing = False
                        self._listen(connection)
            except Exception as error:
                if not (is_failing or self._stopping.is_set()):
                    log.error("The heartbeat failed, and will be tried again: %s", error)
                is_failing = True

    def _beat(self, connection: sa.Connection) -> None:
        cluster, timeout = self.cluster, self.cluster.settings.node_timeout
        tx = Transaction(lambda: connection, cluster.db.clock)
        membership.beat(tx, cluster.name, self.offers())
        cluster.locks.keep_alive()
        in_doubt = time.monotonic() < self._doubt_until
        for backend in () if in_doubt else self.shared:
            acquire_lease(tx, backend, cluster.name, timeout)
        roster = membership.read(tx, timeout)
        if (is_removed := roster.nodes[cluster.name].removed) or cluster.has_lost_name:
            why = "was removed from the cloud" if is_removed else "has lost its name to another"
            log.error("This node %s, so it stops.", why)
            self._stopping.set()
            self.on_removal()
            return
        if in_doubt:
            roster = roster._replace(up=roster.up | cluster.roster.up)
        for name in (roster.up ^ cluster.roster.up) - {cluster.name}:
            log.warning("The node %s is %s.", name, "up" if name in roster.up else "down")
        cluster.set_roster(roster)

    def _listen(self, connection: sa.Connection) -> None:
        driver: Any = connection.connection.dbapi_connection
        deadline = time.monotonic() + self.cluster.settings.beat_seconds
        while (left := deadline - time.monotonic()) > 0:
            heard = {each.payload for each in driver.notifies(timeout=left, stop_after=1)}
            if self.cluster.name in heard:
                self.on_work()
            if EVERYONE in heard:
                return
