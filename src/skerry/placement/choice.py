"""Filter the candidates, weigh the rest, and say why when none is left."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from skerry.core.errors import Invalid, NoValidHost, SkerryError, Unavailable
from skerry.placement import specs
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
    amounts: Mapping[str, int]  # By unit. The candidate with most room in the first one wins.
    zones: Collection[str] | None = None
    specs: Mapping[str, str] = field(default_factory=dict)
    failed_on: Collection[str] = ()  # The names of candidates that were tried.


def choose(candidates: Sequence[Candidate], demand: Demand, prefer: str | None = None) -> Candidate:
    """Return the best candidate. A refusal gives reasons that name no back end."""
    reasons: Counter[str] = Counter()
    suitable = []
    for candidate in candidates:
        if reason := _wrong_zone(candidate, demand) or _incapable(candidate, demand):
            reasons[reason] += 1
        else:
            suitable.append(candidate)
    if suitable and all(candidate.outage for candidate in suitable):
        raise Unavailable(suitable[0].outage)
    passed = []
    for candidate in suitable:
        if reason := _out_of_order(candidate, demand) or _too_full(candidate, demand):
            reasons[reason] += 1
        else:
            passed.append(candidate)
    if not passed:
        told = "; ".join(f"{reason} ({count})" for reason, count in reasons.items())
        raise NoValidHost(f"No valid host was found. Ruled out: {told or 'none is configured'}.")
    unit = next(iter(demand.amounts))
    return max(passed, key=lambda each: (each.name == prefer, each.spaces[unit].room))


def require_zone(zone: str, zones: Collection[str], error: type[SkerryError] = Invalid) -> None:
    if zone not in zones:
        raise error(
            f"The availability zone '{zone}' does not exist. "
            f"The zones are: {', '.join(sorted(zones))}."
        )


def _wrong_zone(candidate: Candidate, demand: Demand) -> str | None:
    if demand.zones is None or candidate.zone in demand.zones:
        return None
    return f"not in zone {' or '.join(sorted(demand.zones))}"


def _incapable(candidate: Candidate, demand: Demand) -> str | None:
    unmet = specs.unmet(demand.specs, candidate.capabilities)
    return unmet and f"does not offer {unmet}"


def _out_of_order(candidate: Candidate, demand: Demand) -> str | None:
    if candidate.outage:
        return "cannot run"
    return "has already failed" if candidate.name in demand.failed_on else None


def _too_full(candidate: Candidate, demand: Demand) -> str | None:
    for unit, amount in demand.amounts.items():
        if amount and amount > candidate.spaces[unit].room:
            return f"has no room for {amount} {unit}"
    return None
