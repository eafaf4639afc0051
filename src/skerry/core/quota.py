"""Limits on what a project, and a user or a type within it, may use."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from skerry.core import counters
from skerry.core.counters import Account, Charges
from skerry.core.database import Transaction
from skerry.core.errors import OverQuota
from skerry.core.fields import Section
from skerry.core.table import Record, Table

UNLIMITED = -1
DEFAULTS = "class:default"  # The limits of this scope replace the configured ones.


class Override(Record, frozen=True, kw_only=True):
    scope: str
    resource: str
    value: int
    description: str | None = None


OVERRIDES = Table("quota_overrides", Override, "quota", unique=[("scope", "resource")], cached=True)


def scope_of(project_id: str, **part: str) -> str:
    """Return the scope of a project, or of a part of one such as `user=ID`."""
    return "/".join(f"{kind}:{key}" for kind, key in {"project": project_id, **part}.items())


def charge(
    service: str, project_id: str, amounts: Mapping[str, int], **parts: str
) -> dict[Account, int]:
    """Return the charges for a project and for each of these parts of it."""
    scopes = [scope_of(project_id), *(scope_of(project_id, **{k: v}) for k, v in parts.items())]
    return {Account(s, f"{service}.{name}"): n for s in scopes for name, n in amounts.items()}


class Quota:
    """One service's limits. Whatever `defaults` lacks is unlimited until it is overridden."""

    def __init__(self, service: str, defaults: Section) -> None:
        self.service = service
        self._defaults: dict[str, int] = structs.asdict(defaults)

    def admit(self, tx: Transaction, wanted: Charges) -> None:
        """Raise `OverQuota` if these charges would pass a limit."""
        scopes = {account.scope for account in wanted if account.scope.startswith("project:")}
        used, overrides = counters.read(tx, scopes), self._overrides(tx, scopes)
        for account, amount in wanted.items():
            if amount > 0 and account.scope in scopes:
                name, in_use = account.resource.partition(".")[2], used.get(account, 0)
                limit = self._limits(overrides, account.scope).get(name, UNLIMITED)
                if limit != UNLIMITED and in_use + amount > limit:
                    whose = account.scope.rpartition("/")[2].partition(":")[0]
                    raise OverQuota(
                        f"Quota exceeded for {name}: requested {amount}, "
                        f"but {in_use} of the {whose}'s {limit} are already used."
                    )

    def limits(self, tx: Transaction, scope: str) -> dict[str, int]:
        return self._limits(self._overrides(tx, [scope]), scope)

    def usage(self, tx: Transaction, scope: str) -> dict[str, int]:
        used = counters.read(tx, [scope])
        return dict.fromkeys(self._defaults, 0) | self._own(used, scope)

    def override(self, tx: Transaction, scope: str, limits: Mapping[str, int]) -> None:
        for name, value in limits.items():
            resource = self._account(scope, name).resource
            OVERRIDES.delete_all(tx, scope=scope, resource=resource)
            OVERRIDES.insert(tx, Override(scope=scope, resource=resource, value=value))

    def reset(self, tx: Transaction, scope: str) -> None:
        """Drop the overrides of a scope, and of its parts."""
        within = OVERRIDES.c.scope.startswith(f"{scope}/", autoescape=True)
        own = OVERRIDES.c.resource.startswith(f"{self.service}.")
        OVERRIDES.delete_all(tx, own, within | (OVERRIDES.c.scope == scope))

    def _account(self, scope: str, name: str) -> Account:
        return Account(scope, f"{self.service}.{name}")

    def _overrides(self, tx: Transaction, scopes: Iterable[str]) -> Charges:
        wanted = {layer for scope in scopes for layer in _layers(scope)}
        rows = OVERRIDES.all(tx, scope=wanted)
        return {Account(row.scope, row.resource): row.value for row in rows}

    def _limits(self, overrides: Charges, scope: str) -> dict[str, int]:
        limits = self._defaults
        for layer in _layers(scope):
            limits = limits | self._own(overrides, layer)
        return limits

    def _own(self, figures: Charges, scope: str) -> dict[str, int]:
        """Return this service's figures for one scope, by name."""
        prefix = f"{self.service}."
        return {
            account.resource.removeprefix(prefix): figure
            for account, figure in figures.items()
            if account.scope == scope and account.resource.startswith(prefix)
        }


def _layers(scope: str) -> tuple[str, ...]:
    """Return the scopes whose overrides apply. A later one wins."""
    return DEFAULTS, scope.partition("/")[0], scope
