"""The scheduler's inputs: the candidates, and the demand that one of them must meet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from skerry.placement.capacity import Space


@dataclass(frozen=True)
class Candidate:
    name: str
    zone: str
    spaces: Mapping[str, Space]  # By unit: "GiB", "vCPUs".
    capabilities: Mapping[str, object] = field(default_factory=dict)
    outage: str | None = None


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

    def space_on(self, candidate: Candidate, unit: str | None = None) -> Space:
        space = candidate.spaces[unit or next(iter(self.amounts))]
        return replace(space, thin=False) if self.thick else space
