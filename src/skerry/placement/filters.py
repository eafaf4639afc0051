"""The scheduler's filters. Each says why a candidate cannot meet a demand, or returns None."""

from collections.abc import Callable, Mapping

from skerry.placement import extra_specs
from skerry.placement.terms import Candidate, Demand, Objection

Filter = Callable[[Candidate, Demand], Objection | None]


def availability_zone(candidate: Candidate, demand: Demand) -> Objection | None:
    if demand.zones is None or candidate.zone in demand.zones:
        return None
    wanted = " or ".join(sorted(demand.zones))
    return Objection(f"not in zone {wanted}", f"needs zone {wanted}, is in {candidate.zone}")


def capabilities(candidate: Candidate, demand: Demand) -> Objection | None:
    known, key = candidate.spec_objections, demand.specs_key
    if key not in known:
        known[key] = _first_unmet(demand.specs, candidate.capabilities)
    return known[key]


def capacity(candidate: Candidate, demand: Demand) -> Objection | None:
    for unit, amount in demand.amounts.items():
        if amount and amount > (room := demand.space_on(candidate, unit).room):
            figures = f"needs {amount} {unit}, has {round(max(room, 0), 2):.12g}"
            return Objection(f"has no room for {amount} {unit}", figures)
    return None


def veto(candidate: Candidate, demand: Demand) -> Objection | None:
    reason = demand.vetoes.get(candidate.name)
    return Objection(reason, reason) if reason else None


def retry(candidate: Candidate, demand: Demand) -> Objection | None:
    if candidate.name not in demand.failed_on:
        return None
    return Objection("has already failed", "failed an earlier attempt")


def outage(candidate: Candidate, demand: Demand) -> Objection | None:
    return Objection("cannot run", candidate.outage) if candidate.outage else None


def _first_unmet(specs: Mapping[str, str], offers: Mapping[str, object]) -> Objection | None:
    for key, wanted in specs.items():
        if unmet := extra_specs.unmet({key: wanted}, offers):
            offered = extra_specs.offer(key, offers)
            has = "nothing" if offered is None else offered
            return Objection(f"does not offer {unmet}", f"needs {unmet}, has {has}")
    return None
