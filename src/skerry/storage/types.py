"""Volume types, share types and share group types."""

from collections.abc import Callable, Mapping
from typing import Any

from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.json_columns import has_item
from skerry.core.table import Condition, Record, Table

Specs = Mapping[str, str]


class StorageType(Record, frozen=True, kw_only=True):
    name: str
    description: str | None = None
    extra_specs: dict[str, str]
    is_default: bool = False
    is_public: bool = True
    project_ids: list[str] = []  # Those that may use it, if it is not public.

    def is_usable_by(self, caller: Caller) -> bool:
        return self.is_public or caller.is_admin or caller.project_id in self.project_ids


class TypeCatalog:
    def __init__(self, name: str, noun: str, check_specs: Callable[[Specs], Specs] = dict) -> None:
        """`check_specs` refuses a set of extra specs, or returns it as it is to be stored."""
        self.table = Table(name, StorageType, noun, unique=["name"], cached=True)
        self._check_specs = check_specs

    def open_to(self, project_id: str) -> Condition:
        return self.table.c.is_public | has_item(self.table.c.project_ids, project_id)

    def get(self, tx: Transaction, caller: Caller, reference: str) -> StorageType:
        """Find a type by its id or its name."""
        found = self.table.find(tx, reference) or self.table.first(tx, name=reference)
        if found and found.is_usable_by(caller):
            return found
        raise self.table.not_found(reference)

    def default(self, tx: Transaction) -> StorageType:
        if found := self.table.first(tx, is_default=True):
            return found
        raise NotFound(f"There is no default {self.table.noun}.")

    def choose(self, tx: Transaction, caller: Caller, reference: str | None) -> StorageType:
        return self.get(tx, caller, reference) if reference else self.default(tx)

    def names(self, tx: Transaction, type_ids: set[str]) -> dict[str, str]:
        return {each.id: each.name for each in self.table.all(tx, id=type_ids)}

    def create(self, tx: Transaction, name: str, specs: Specs, **fields: Any) -> StorageType:
        self._require_free(tx, name)
        new = StorageType(name=name, extra_specs=dict(self._check_specs(specs)), **fields)
        return self.table.insert(tx, new)

    def update(self, tx: Transaction, found: StorageType, **changes: Any) -> StorageType:
        if changes.get("name", found.name) != found.name:
            self._require_free(tx, changes["name"])
        if found.is_default and changes.get("is_public") is False:
            raise Invalid(f"The default {self.table.noun} must stay public.")
        return self.table.update(tx, found, **changes)

    def delete(self, tx: Transaction, found: StorageType, users: int) -> None:
        if found.is_default or users:
            why = "is the default" if found.is_default else f"is in use, by {users}"
            raise Invalid(f"The {self.table.noun} {found.name} {why}, so it cannot be deleted.")
        self.table.delete(tx, found)

    def set_specs(self, tx: Transaction, found: StorageType, specs: Specs) -> StorageType:
        return self.table.update(tx, found, extra_specs=self._check_specs(specs))

    def spec(self, found: StorageType, key: str) -> str:
        if key not in found.extra_specs:
            raise NotFound(f"The {self.table.noun} {found.name} has no spec '{key}'.")
        return found.extra_specs[key]

    def set_access(self, tx: Transaction, found: StorageType, project_id: str, *, to: bool) -> None:
        noun = f"The {self.table.noun} {found.name}"
        if found.is_public:
            raise Conflict(f"{noun} is public, so it has no list of projects.")
        if to and project_id in found.project_ids:
            raise Conflict(f"{noun} is already open to project {project_id}.")
        if not to and project_id not in found.project_ids:
            raise NotFound(f"{noun} is not open to project {project_id}.")
        self.table.update(tx, found, project_ids=sorted(set(found.project_ids) ^ {project_id}))

    def _require_free(self, tx: Transaction, name: str) -> None:
        if not name.strip():
            raise Invalid(f"A {self.table.noun}'s name cannot be blank.")
        if self.table.first(tx, name=name):
            raise Conflict(f"A {self.table.noun} named '{name}' already exists.")
