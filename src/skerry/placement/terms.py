"""The scheduler's terms: the candidates, the demand that one must meet, and an objection."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from skerry.placement.capacity import Space


class Objection(NamedTuple):
    reason: str  # For the project, so it tells nothing of the back end.
    detail: str  # For an administrator, with the figures.


@dataclass(frozen=True)
class Candidate:
    """A pool or a host. One object serves many requests, for as long as its figures stay."""

    name: str
    zone: str
    spaces: Mapping[str, Space]  # By unit: "GiB", "vCPUs".
    capabilities: Mapping[str, object] = field(default_factory=dict)
    outage: str | None = None

    @cached_property
    def spec_objections(self) -> dict[str, Objection | None]:
        """What `filters.capabilities` has found, by `Demand.specs_key`."""
        return {}


@dataclass(frozen=True)
class Demand:
    amounts: Mapping[str, int]  # By unit. Candidates are weighed by the first one.
    zones: Collection[str] | None = None
    specs: Mapping[str, str] = field(default_factory=dict)
    failed_on: Collection[str] = ()  # The names of candidates that were tried.
    vetoes: Mapping[str, str] = field(default_factory=dict)  # By name: why it is ruled out.
    thick: bool = False  # The space is taken at once, so no ratio applies.
    # By name: a candidate with a higher number is taken first, whatever its score. The rest have 0.
    favours: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def specs_key(self) -> str:
        return repr(list(self.specs.items()))

    @cached_property
    def _first_unit(self) -> str:
        return next(iter(self.amounts))

    def space_on(self, candidate: Candidate, unit: str | None = None) -> Space:
        space = candidate.spaces[unit or self._first_unit]
        return space.thick if self.thick else space
