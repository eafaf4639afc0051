"""Who is asking, and what a service function works with."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.core.table import Condition, Owned, Table

S = TypeVar("S", covariant=True)
R = TypeVar("R", bound=Owned)


@dataclass(frozen=True)
class Caller:
    user_id: str = ""
    project_id: str = ""  # Empty for a token that is not scoped to a project.
    roles: frozenset[str] = frozenset()  # With those that they imply.
    system: bool = False  # The roles are held on the whole cloud.

    @property
    def is_admin(self) -> bool:
        """The admin role on any project makes an administrator of the whole cloud."""
        return "admin" in self.roles

    def may_access(self, record: Owned) -> bool:
        return self.is_admin or record.project_id == self.project_id

    def require_admin(self, action: str) -> None:
        if not self.is_admin:
            raise Forbidden(f"Only an administrator may {action}.")

    def require_observer(self, action: str) -> None:
        if not (self.is_admin or (self.system and "reader" in self.roles)):
            raise Forbidden(f"Only an administrator or a system reader may {action}.")

    def owner_for(self, project_id: str | None) -> str:
        """Return the project that a request names, which by default is the caller's."""
        if project_id and project_id != self.project_id:
            self.require_admin("act for another project")
        return project_id or self.project_id

    def scope(self, table: Table[R], *, all_projects: bool) -> Condition:
        """Select the caller's rows, or everyone's for an administrator who asks."""
        if all_projects and self.is_admin:
            return sa.true()
        return table.c.project_id == self.project_id


@dataclass(frozen=True)
class Context(Generic[S]):
    service: S
    tx: Transaction
    caller: Caller

    def owned(self, table: Table[R], record_id: str) -> R:
        """Return a row. Another project's looks exactly like one that does not exist."""
        record = table.find(self.tx, record_id)
        if record is None or not self.caller.may_access(record):
            raise table.not_found(record_id)
        return record
