"""What a node knows of the others, and how it calls them. A single node has one of these too."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from msgspec import structs

from skerry.cluster import key, membership
from skerry.cluster.locks import ClusterLocks
from skerry.cluster.membership import Roster
from skerry.cluster.settings import ClusterSettings
from skerry.cluster.tables import NODES, Node
from skerry.core import files
from skerry.core.database import Database, Transaction
from skerry.core.errors import Conflict, DriverError, Unavailable
from skerry.core.operations import within_step
from skerry.host.machine import Machine
from skerry.host.rpc import client, transport, versions
from skerry.host.rpc.messages import Method
from skerry.host.rpc.server import RpcServer

T = TypeVar("T")

_REQUEST_SECONDS = 10  # The timeout of a call outside a step, for which a request or a task waits.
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
        self.rpc = RpcServer(own.id, self._require_up)
        self.roster = Roster({own.id: own}, frozenset([own.id]), {})
        self.on_new_roster: list[Callable[[], object]] = []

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
        """The node that runs the tasks which any node could, and only one should."""
        return min(self.roster.up, default=self.name)

    def is_removed(self, name: str) -> bool:
        return self._node(name).removed

    def is_down(self, name: str) -> bool:
        """Whether a node has stopped its heartbeat. Unless it is removed, it may return."""
        return name != self.name and name not in self.roster.up and not self.is_removed(name)

    def address_for(self, reader: str, holder: str) -> str | None:
        """Return where one node reads another's data from, or None if they are the same."""
        return None if reader == holder else self._node(holder).address

    def host_of(self, name: str) -> str:
        """Return the IP address that a node advertises."""
        return transport.split_address(self._node(name).address or "")[0]

    def take_name(self) -> None:
        """Lock this node's name. After a crash, this waits until PostgreSQL ends the old lock."""
        deadline = time.monotonic() + self.settings.node_timeout + 1
        while not self.locks.take(f"node {self.name}"):
            if time.monotonic() > deadline:
                raise Conflict(f"Another node runs as {self.name}. Choose a name with --node.")
            time.sleep(_RETRY_SECONDS)

    @property
    def has_lost_name(self) -> bool:
        """Whether another process has held this node's name for longer than the node timeout."""
        return self.locks.seconds_lost(f"node {self.name}") > self.settings.node_timeout + 1

    def require_operation(self, name: str, operation: str) -> None:
        """Refuse to queue an operation for a node whose release does not have it."""
        node = self._node(name)
        # A row of format 1 lists none. Its node cannot start again without an upgrade.
        if node.rpc_version and operation not in node.operations:
            raise versions.needs_upgrade(name, f"the operation {operation}")

    def register(self, tx: Transaction, operations: Iterable[str], *, has_state: bool) -> None:
        """Store this node's row, unless it cannot work with the nodes that are up."""
        if self.is_joined:
            for name in sorted(membership.names_up(tx, self.settings.node_timeout) - {self.name}):
                other = NODES.get(tx, name).rpc_version
                versions.require_neighbours(self.name, self.own.rpc_version, name, other)
        own = structs.replace(self.own, operations=sorted(operations))
        membership.register(tx, own, has_state=has_state)
        if self.is_joined:
            files.write(self.machine.key_file, key.provide(tx))
        self.reread(tx)

    def refresh(self) -> None:
        with self.db.read() as tx:
            self.reread(tx)

    def reread(self, tx: Transaction) -> None:
        if self.is_joined:
            self.set_roster(membership.read(tx, self.settings.node_timeout))
        else:  # A node that runs alone may still have the rows of nodes that were removed.
            self.set_roster(self.roster._replace(nodes={node.id: node for node in NODES.all(tx)}))

    def set_roster(self, roster: Roster) -> None:
        self.roster = roster
        for listener in self.on_new_roster:
            listener()

    def reach(self, node: str, kind: Callable[..., T]) -> T:
        """Return a node's object of this class. Every node exports one, under the same name."""
        name, own = next(each for each in self.rpc.targets.items() if kind in each[1].classes)
        return cast(
            "T", own.implementation if node == self.name else self.proxy(node, name, own.classes)
        )

    def proxy(self, node: str, target: str, classes: Sequence[type], **local: object) -> Any:
        """Return an object whose methods call a node's target, apart from those in `local`."""
        return client.proxy(classes, partial(self._call, node, target), **local)

    def _node(self, name: str) -> Node:
        if name not in self.roster.nodes:  # It has only just joined.
            self.refresh()
        return self.roster.nodes[name]

    def _call(
        self, name: str, target: str, method: Method, arguments: Mapping[str, object]
    ) -> object:
        """Call a node. Every call is safe to repeat, so a step retries while that node restarts."""
        deadline = None
        while not (node := self._node(name)).removed:
            self._require_up(name)
            watch = partial(self._watch, name, within_step.get())
            connect = partial(transport.dial, node.address or "", self.machine.key_file, watch)
            try:
                return client.call(connect, target, method, arguments, caller=self.name)
            except OSError as error:
                deadline = deadline or time.monotonic() + 2 * self.settings.node_timeout
                if not within_step.get() or time.monotonic() > deadline:
                    reason = error.strerror or error
                    raise Unavailable(f"The node {name} does not answer: {reason}.") from None
            time.sleep(_RETRY_SECONDS)
        if hasattr(method.function, "when_gone"):
            return method.function.when_gone
        raise DriverError(f"The node {name} was removed, and what it held is gone.")

    def _watch(self, name: str, is_in_step: bool, quiet: float) -> None:
        self._require_up(name)
        if not is_in_step:
            transport.time_limit(_REQUEST_SECONDS)(quiet)

    def _require_up(self, name: str) -> None:
        if name not in self.roster.up:
            raise Unavailable(f"The node {name} is down.")
