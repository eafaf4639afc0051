"""What an administrator has said of a back end: whether it is disabled, and why."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.core.table import Record, Table
from skerry.placement.scheduler import Candidate
from skerry.storage.pools import Pools, backend_name


class BackendState(Record, frozen=True, kw_only=True):
    """Its id is the back end's name. A back end with no row has the defaults."""

    disabled: bool = False
    disabled_reason: str | None = None

    @property
    def is_closed(self) -> bool:
        """Whether the scheduler must place nothing new on the back end."""
        return self.disabled


B = TypeVar("B", bound=BackendState)


class BackendStates(Generic[B]):
    def __init__(self, name: str, record: type[B]) -> None:
        self.table = Table(name, record, "service")
        self._record = record

    def get(self, tx: Transaction, backend: str) -> B:
        return self.table.find(tx, backend) or self._record(id=backend)

    def update(self, tx: Transaction, backend: str, **changes: object) -> B:
        state = self.table.find(tx, backend) or self.table.insert(tx, self._record(id=backend))
        return self.table.update(tx, state, **changes)

    def vetoes(self, tx: Transaction, candidates: Iterable[Candidate]) -> dict[str, str]:
        closed = {each.id for each in self.table.all(tx) if each.is_closed}
        names = (each.name for each in candidates) if closed else ()
        return {name: "is disabled" for name in names if backend_name(name) in closed}


def backend_on_host(pools: Pools[Any], host: str) -> str:
    """Return the name of the back end in "NODE@BACKEND" or "NODE@BACKEND#POOL"."""
    for name in pools.backends:
        if pools.host(name) == backend_name(host):
            return name
    raise NotFound(f"There is no {pools.service} service on the host {host}.")
