"""Choosing among candidates: filter them, weigh the rest, and say why when none is left."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from skerry.core.errors import Invalid, NoValidHost, SkerryError, Unavailable
from skerry.placement import filters
from skerry.placement.enabled_filters import DEFAULT, Policy
from skerry.placement.terms import Candidate, Demand, Objection

__all__ = ["Candidate", "Demand", "Verdict", "best", "choose", "evaluate", "require_zone"]


class Verdict(NamedTuple):
    candidate: Candidate
    removed_by: str | None = None  # The first filter that objected.
    objection: Objection | None = None
    weights: Mapping[str, float] = {}  # By weigher, in its own unit.
    score: float = 0  # The sum of the weights, each scaled from 0 to 1 among those that passed.


def evaluate(
    candidates: Sequence[Candidate],
    demand: Demand,
    prefer: str | None = None,
    policy: Policy = DEFAULT,
    most_passed: int | None = None,
) -> list[Verdict]:
    """Return verdicts on those that passed, best first and at most so many, and then the rest."""
    passed, removed = _filter(candidates, demand, policy)
    weights = {name: [weigh(x, demand) for x in passed] for name, weigh in policy.weighers.items()}
    scores = _scores(weights.values(), len(passed))
    return [
        Verdict(
            passed[n], weights={name: each[n] for name, each in weights.items()}, score=scores[n]
        )
        for n in _order(passed, scores, demand, prefer)[:most_passed]
    ] + removed


def choose(
    candidates: Sequence[Candidate],
    demand: Demand,
    prefer: str | None = None,
    policy: Policy = DEFAULT,
) -> Candidate:
    return best(evaluate(candidates, demand, prefer, policy, most_passed=1), demand)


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


def require_zone(zone: str, zones: Collection[str], error: type[SkerryError] = Invalid) -> None:
    if zone not in zones:
        raise error(
            f"The availability zone '{zone}' does not exist. "
            f"The zones are: {', '.join(sorted(zones))}."
        )


def _filter(
    candidates: Sequence[Candidate], demand: Demand, policy: Policy
) -> tuple[list[Candidate], list[Verdict]]:
    """Return those that pass, and a verdict on each of the others. Both keep their order."""
    chain = {  # No policy can turn the built-in ones off.
        **({"VetoFilter": filters.veto} if demand.vetoes else {}),
        **({"RetryFilter": filters.retry} if demand.failed_on else {}),
        **policy.filters,
        "OutageFilter": filters.outage,
    }.items()
    passed, removed = [], []
    for candidate in candidates:
        for name, check in chain:
            if objection := check(candidate, demand):
                removed.append(Verdict(candidate, name, objection))
                break
        else:
            passed.append(candidate)
    return passed, removed


def _scores(weights: Iterable[Sequence[float]], count: int) -> list[float]:
    scores = [0.0] * count
    for given in weights:
        low, high = min(given, default=0), max(given, default=0)
        span = high - low or 1
        scores = [score + (each - low) / span for score, each in zip(scores, given, strict=True)]
    return scores


def _order(
    candidates: Sequence[Candidate], scores: Sequence[float], demand: Demand, prefer: str | None
) -> list[int]:
    """Return their positions, best first. Pools on one disk tie, so the emptiest goes first."""
    keys: list[Sequence[float] | None] = [
        [each.name == prefer for each in candidates] if prefer else None,
        [demand.favours.get(each.name, 0) for each in candidates] if demand.favours else None,
        scores,
        [-x.provisioned if x.whole else 0 for x in map(demand.space_on, candidates)],
    ]
    order = list(range(len(candidates)))
    for key in filter(None, reversed(keys)):  # Each sort keeps the order of what ties in it.
        order.sort(key=key.__getitem__, reverse=True)
    return order


def _would_suit(verdict: Verdict, demand: Demand) -> bool:
    """Whether a candidate is in the right zone and has the specs, whatever its state."""
    checks = (filters.veto, filters.availability_zone, filters.capabilities)
    return not any(check(verdict.candidate, demand) for check in checks)
