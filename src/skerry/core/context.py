"""The context of a request: the caller, the transaction and the service."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Generic, TypeVar, cast

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, NotFound
from skerry.core.table import Condition, Owned, Table

S = TypeVar("S", covariant=True)
R = TypeVar("R", bound=Owned)
T = TypeVar("T")


@dataclass(frozen=True)
class Caller:
    user_id: str = ""
    project_id: str = ""  # Empty for a token that is not scoped to a project.
    roles: frozenset[str] = frozenset()  # These include the roles that they imply.
    system: bool = False  # The roles are held on the whole cloud.
    domain_id: str = ""  # The roles are held on this domain.

    @property
    def is_admin(self) -> bool:
        """The admin role on any project makes an administrator of the whole cloud."""
        return "admin" in self.roles

    @property
    def is_observer(self) -> bool:
        return self.is_admin or (self.system and "reader" in self.roles)

    def may_access(self, record: Owned) -> bool:
        return self.is_admin or record.project_id == self.project_id

    def require_admin(self, action: str) -> None:
        if not self.is_admin:
            raise Forbidden(f"Only an administrator may {action}.")

    def require_observer(self, action: str) -> None:
        if not self.is_observer:
            raise Forbidden(f"Only an administrator or a system reader may {action}.")

    def owner_for(self, project_id: str | None) -> str:
        """Return the project that a request names, which by default is the caller's."""
        if project_id and project_id != self.project_id:
            self.require_admin("act for another project")
        return project_id or self.project_id

    def scope(self, table: Table[R], *, all_projects: bool) -> Condition:
        """Return a condition for the caller's rows, or for all rows if an administrator asks."""
        if all_projects and self.is_admin:
            return sa.true()
        return table.c.project_id == self.project_id


class OutsideCallNeeded(Exception):
    """A handler needs the result of a slow call. Only the HTTP application may catch this."""

    def __init__(self, call: Callable[[], object]) -> None:
        self.call = call


@dataclass(frozen=True)
class Context(Generic[S]):
    service: S
    tx: Transaction
    caller: Caller
    _: KW_ONLY
    outside_results: Iterator[Future[Any]] = field(default_factory=lambda: iter(()))

    def on(self, service: T) -> "Context[T]":
        """Return the same request's context in another service."""
        return Context(service, self.tx, self.caller, outside_results=self.outside_results)

    def outside(self, call: Callable[[], T]) -> T:
        """Return the result of a call to a driver or a program, made in no transaction.

        The request's transaction is rolled back, the call is made on a thread that counts against
        the caller's project, and the handler is then run again from its start.
        """
        if (made := next(self.outside_results, None)) is None:
            raise OutsideCallNeeded(call)
        return cast("T", made.result())

    def owned(self, table: Table[R], record_id: str) -> R:
        """Return a row that the caller may see. Another project's row is reported as not found."""
        record = table.find(self.tx, record_id)
        if record is None or not self.caller.may_access(record):
            raise table.not_found(record_id)
        return record

    @contextmanager
    def as_owner(self, resource: Owned) -> Iterator["Context[S]"]:
        """Yield a context that sees only what the owner of a resource sees.

        Use it to look up an id that a request would link to the resource. An administrator can see
        every project's rows, and must not link one project's resource to another's by accident.
        """
        if resource.project_id == self.caller.project_id:
            yield self
            return
        owner = Caller(self.caller.user_id, resource.project_id, self.caller.roles - {"admin"})
        try:
            yield replace(self, caller=owner)
        except NotFound as error:
            hint = f"It must be one that project {resource.project_id} may use."
            raise NotFound(f"{error} {hint}") from None
