"""What a node knows of the others, and how it reaches them. A node alone is a cluster of one."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from skerry.cluster import key, membership
from skerry.cluster.locks import ClusterLocks
from skerry.cluster.membership import Roster
from skerry.cluster.settings import ClusterSettings
from skerry.cluster.tables import NODES, Node
from skerry.core import files
from skerry.core.database import Database, Transaction
from skerry.core.errors import Conflict, DriverError, Unavailable
from skerry.core.operations import within_step
from skerry.host import calls, wire
from skerry.host.calls import Method, Switchboard
from skerry.host.machine import Machine

T = TypeVar("T")

_HURRIED_SECONDS = 10  # Outside a step, a request or the upkeep is waiting.
_RETRY_SECONDS = 0.2


class Cluster:
    def __init__(
        self, db: Database, machine: Machine, own: Node, settings: ClusterSettings
    ) -> None:
        self.db = db
        self.machine = machine
        self.own = own
        self.name = own.id
        self.settings = settings
        self.is_joined = own.address is not None
        self.locks = ClusterLocks(db, settings.node_timeout)
        db.before_write.append(self.locks.require_held)
        self.switchboard = Switchboard(self._require_up)
        self.roster = Roster({own.id: own}, frozenset([own.id]), {})
        self.followers: list[Callable[[], object]] = []  # Called when there is a new roster.

    @property
    def members(self) -> list[Node]:
        """The nodes that have not been removed, oldest first."""
        return [node for node in self.roster.nodes.values() if not node.removed]

    @property
    def peers_up(self) -> list[str]:
        return sorted(self.roster.up - {self.name})

    @property
    def is_oldest(self) -> bool:
        return self.members[0].id == self.name

    @property
    def is_founder(self) -> bool:
        return next(iter(self.roster.nodes)) == self.name

    @property
    def coordinator(self) -> str:
        """The one node that does what any could."""
        return min(self.roster.up, default=self.name)

    def is_removed(self, name: str) -> bool:
        return self._node(name).removed

    def is_down(self, name: str) -> bool:
        """Whether it is silent, and may yet return."""
        return name != self.name and name not in self.roster.up and not self.is_removed(name)

    def address_for(self, reader: str, holder: str) -> str | None:
        """Return where one node reads another's data from, or None if they are the same."""
        return None if reader == holder else self._node(holder).address

    def host_of(self, name: str) -> str:
        """Return the IP address that a node advertises."""
        return wire.split(self._node(name).address or "")[0]

    def take_name(self) -> None:
        """A run that lost its machine keeps the name until PostgreSQL notices."""
        deadline = time.monotonic() + self.settings.node_timeout + 1
        while not self.locks.take(f"node {self.name}"):
            if time.monotonic() > deadline:
                raise Conflict(f"Another node runs as {self.name}. Choose a name with --node.")
            time.sleep(_RETRY_SECONDS)

    @property
    def has_lost_name(self) -> bool:
        """Whether another process runs as this node. Our own last session would have ended."""
        return self.locks.seconds_lost(f"node {self.name}") > self.settings.node_timeout + 1

    def register(self, tx: Transaction, *, has_state: bool) -> None:
        membership.register(tx, self.own, has_state=has_state)
        if self.is_joined:
            files.write(self.machine.key_file, key.provide(tx))
        self.reread(tx)

    def refresh(self) -> None:
        with self.db.read() as tx:
            self.reread(tx)

    def reread(self, tx: Transaction) -> None:
        if self.is_joined:
            self.adopt(membership.read(tx, self.settings.node_timeout))
        else:  # It may have outlived the others.
            self.adopt(self.roster._replace(nodes={node.id: node for node in NODES.all(tx)}))

    def adopt(self, roster: Roster) -> None:
        self.roster = roster
        for follower in self.followers:
            follower()

    def offer(self, target: object, *classes: type, name: str = "") -> None:
        """Let other nodes call the methods that these classes declare."""
        self.switchboard.targets[f"{classes[0].__name__} {name}".strip()] = (target, classes)

    def reach(self, node: str, kind: Callable[..., T]) -> T:
        """Return what a node offers as this class."""
        if node == self.name:
            return cast("T", self.switchboard.targets[kind.__name__][0])
        return cast("T", self.proxy(node, [cast("type", kind)]))

    def proxy(self, node: str, classes: Sequence[type], name: str = "", **known: object) -> Any:
        target = f"{classes[0].__name__} {name}".strip()
        return calls.proxy(classes, partial(self._call, node, target), **known)

    def _node(self, name: str) -> Node:
        if name not in self.roster.nodes:  # It has only just joined.
            self.refresh()
        return self.roster.nodes[name]

    def _call(
        self, name: str, target: str, method: Method, arguments: Mapping[str, object]
    ) -> object:
        """Every call is safe to repeat, so a step waits out the restart of the other node."""
        deadline = None
        while not (node := self._node(name)).removed:
            self._require_up(name)
            watch = partial(self._watch, name, within_step.get())
            connect = partial(wire.dial, node.address or "", self.machine.key_file, watch)
            try:
                return calls.ask(connect, target, method, arguments, caller=self.name)
            except OSError as error:
                deadline = deadline or time.monotonic() + 2 * self.settings.node_timeout
                if not within_step.get() or time.monotonic() > deadline:
                    reason = error.strerror or error
                    raise Unavailable(f"The node {name} does not answer: {reason}.") from None
            time.sleep(_RETRY_SECONDS)
        if hasattr(method.function, "when_gone"):
            return method.function.when_gone
        raise DriverError(f"The node {name} was removed, and what it held is gone.")

    def _watch(self, name: str, is_patient: bool, quiet: float) -> None:
        self._require_up(name)
        if not is_patient:
            wire.patience(_HURRIED_SECONDS)(quiet)

    def _require_up(self, name: str) -> None:
        if name not in self.roster.up:
            raise Unavailable(f"The node {name} is down.")
