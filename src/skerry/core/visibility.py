"""Finding a row by its id, under the same condition that a list of its table has."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.table import Condition, PreparedQuery, Record, Table

R = TypeVar("R", bound=Record)

_CALLER_IDS = ("user_id", "project_id", "domain_id")


class Visibility(Generic[R]):
    """The rows of a table that a rule lets a caller see.

    Building a condition takes many times longer than the query. So the rule is asked once for each
    set of roles, about a caller whose ids are parameters. It may only compare those in SQL.
    """

    def __init__(self, table: Table[R], rule: Callable[[Caller], Condition]) -> None:
        self._table = table
        self._rule = rule
        self._query = lru_cache(maxsize=32)(self._prepare)

    def get(self, tx: Transaction, caller: Caller, record_id: str) -> R:
        ids = {name: getattr(caller, name) for name in _CALLER_IDS}
        found = self._query(caller.roles, caller.system).first(tx, id=record_id, **ids)
        if found is None:
            raise self._table.not_found(record_id)
        return found

    def _prepare(self, roles: frozenset[str], system: bool) -> PreparedQuery[R]:
        ids: dict[str, Any] = {name: sa.bindparam(name) for name in _CALLER_IDS}
        allowed = self._rule(Caller(roles=roles, system=system, **ids))
        return self._table.prepare(self._table.c.id == sa.bindparam("id"), allowed)
