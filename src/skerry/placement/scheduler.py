"""Choosing among candidates: filter them, weigh the rest, and say why when none is left."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from skerry.core.errors import Invalid, NoValidHost, SkerryError, Unavailable
from skerry.placement import filters
from skerry.placement.enabled_filters import DEFAULT, Policy
from skerry.placement.filters import Objection
from skerry.placement.terms import Candidate, Demand

__all__ = [
    "Candidate",
    "Demand",
    "Verdict",
    "best",
    "choose",
    "deciding_term",
    "evaluate",
    "require_zone",
]

Term = Literal["preference", "favour", "score", "emptiness"]  # Those of `_rank`, in its order.


@dataclass(frozen=True)
class Verdict:
    candidate: Candidate
    removed_by: str | None = None  # The first filter that objected.
    objection: Objection | None = None
    weights: Mapping[str, float] = field(default_factory=dict)  # By weigher, in its own unit.
    score: float = 0  # The sum of the weights, each scaled from 0 to 1 among those that passed.


def evaluate(
    candidates: Sequence[Candidate],
    demand: Demand,
    prefer: str | None = None,
    policy: Policy = DEFAULT,
) -> list[Verdict]:
    """Return a verdict on every candidate: those that passed, best first, and then the rest."""
    verdicts = [_filter(candidate, demand, policy) for candidate in candidates]
    passed = _weigh([each for each in verdicts if not each.objection], demand, policy)
    passed.sort(key=lambda each: _rank(each, demand, prefer), reverse=True)
    return [*passed, *(each for each in verdicts if each.objection)]


def choose(
    candidates: Sequence[Candidate],
    demand: Demand,
    prefer: str | None = None,
    policy: Policy = DEFAULT,
) -> Candidate:
    return best(evaluate(candidates, demand, prefer, policy), demand)


def best(verdicts: Sequence[Verdict], demand: Demand) -> Candidate:
    """Return the best candidate, or raise `NoValidHost` with reasons that name no back end."""
    if verdicts and not verdicts[0].objection:
        return verdicts[0].candidate
    suitable = [each.candidate for each in verdicts if _would_suit(each, demand)]
    if suitable and all(candidate.outage for candidate in suitable):
        raise Unavailable(suitable[0].outage)
    reasons = Counter(each.objection.reason for each in verdicts if each.objection)
    told = "; ".join(f"{reason} ({count})" for reason, count in reasons.items())
    raise NoValidHost(f"No valid host was found. Ruled out: {told or 'none is configured'}.")


def deciding_term(verdicts: Sequence[Verdict], demand: Demand, prefer: str | None) -> Term | None:
    """Return what put the best candidate ahead of the next, if two passed and they did not tie."""
    ranks = [_rank(each, demand, prefer) for each in verdicts[:2] if not each.objection]
    compared = zip(get_args(Term), *ranks, strict=False)
    return next((term for term, *values in compared if len(set(values)) == 2), None)


def require_zone(zone: str, zones: Collection[str], error: type[SkerryError] = Invalid) -> None:
    if zone not in zones:
        raise error(
            f"The availability zone '{zone}' does not exist. "
            f"The zones are: {', '.join(sorted(zones))}."
        )


def _filter(candidate: Candidate, demand: Demand, policy: Policy) -> Verdict:
    """Apply the policy's filters, and the built-in ones that no policy can turn off."""
    chain = {
        "VetoFilter": filters.veto,
        "RetryFilter": filters.retry,
        **policy.filters,
        "OutageFilter": filters.outage,
    }
    for name, check in chain.items():
        if objection := check(candidate, demand):
            return Verdict(candidate, name, objection)
    return Verdict(candidate)


def _rank(verdict: Verdict, demand: Demand, prefer: str | None) -> tuple[float, ...]:
    """Order by score. Among pools on one disk, which tie, prefer the least provisioned."""
    name, space = verdict.candidate.name, demand.space_on(verdict.candidate)
    emptiness = -space.provisioned if space.whole else 0
    return name == prefer, demand.favours.get(name, 0), verdict.score, emptiness


def _would_suit(verdict: Verdict, demand: Demand) -> bool:
    """Whether a candidate is in the right zone and has the specs, whatever its state."""
    checks = (filters.veto, filters.availability_zone, filters.capabilities)
    return not any(check(verdict.candidate, demand) for check in checks)


def _weigh(verdicts: list[Verdict], demand: Demand, policy: Policy) -> list[Verdict]:
    for name, weigher in policy.weighers.items():
        weights = [weigher(each.candidate, demand) for each in verdicts]
        low, high = min(weights, default=0), max(weights, default=0)
        verdicts = [
            replace(
                each,
                weights={**each.weights, name: weight},
                score=each.score + (weight - low) / (high - low or 1),
            )
            for each, weight in zip(verdicts, weights, strict=True)
        ]
    return verdicts
