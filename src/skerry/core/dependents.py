"""The one place that is asked who else needs a resource, before anything destroys its data.

Each service declares what its rows need in its own `dependents.py`, so a lower layer learns of a
higher one without importing it. The question is asked when a request is admitted. For a resource
whose status can be reset, it is asked again in the step that destroys.
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, SkerryError
from skerry.core.table import Owned, Record

R = TypeVar("R", bound=Record)


class Change(Enum):
    """What is about to be done to a resource."""

    DELETE = auto()  # Or unmanage.
    REPLACE = auto()  # Its data is overwritten or moved.
    RESIZE = auto()
    TRANSFER = auto()  # It is given to another project.


class Dependent(NamedTuple):
    """A row that needs a resource to stay as it is."""

    record: Record
    reason: str  # A sentence that names both.
    refusal: type[SkerryError] = Conflict  # OpenStack's status differs from case to case.


Finder = Callable[[Transaction, R], Iterable[Dependent]]


@dataclass(frozen=True)
class Rule(Generic[R]):
    kind: type[R]
    changes: tuple[Change, ...]
    find: Finder[R]


def protects(kind: type[R], *changes: Change) -> Callable[[Finder[R]], Rule[R]]:
    """Declare a function that finds the rows which these changes to a resource would harm."""
    return lambda find: Rule(kind, changes, find)


def name_for(resource: Owned, noun: str, dependent: Owned) -> str:
    """Name a dependent to a resource's owner, who is not told the ids of other projects."""
    is_own = dependent.project_id == resource.project_id
    return f"{noun} {dependent.id}" if is_own else f"a {noun} of another project"


class Dependents:
    def __init__(self, *modules: ModuleType) -> None:
        """Take the rules that these modules declare. They are asked in that order."""
        declared = (value for module in modules for value in vars(module).values())
        self._rules: list[Rule[Any]] = [each for each in declared if isinstance(each, Rule)]

    def first(
        self, tx: Transaction, record: Record, change: Change, *, besides: Container[str] = ()
    ) -> Dependent | None:
        """Return a row that the change would harm, ignoring those whose ids are in `besides`."""
        for rule in self._rules:
            if isinstance(record, rule.kind) and change in rule.changes:
                for dependent in rule.find(tx, record):
                    if dependent.record.id not in besides:
                        return dependent
        return None

    def require_none(
        self, tx: Transaction, record: Record, change: Change, *, besides: Container[str] = ()
    ) -> None:
        if dependent := self.first(tx, record, change, besides=besides):
            raise dependent.refusal(dependent.reason)
