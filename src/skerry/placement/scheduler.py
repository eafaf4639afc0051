"""Choosing among candidates: filter them, weigh the rest, and say why when none is left."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from skerry.core.errors import Invalid, NoValidHost, SkerryError, Unavailable
from skerry.placement import filters
from skerry.placement.enabled_filters import DEFAULT, Policy
from skerry.placement.terms import Candidate, Demand, Objection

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

Term = Literal["preference", "favour", "score", "emptiness"]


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
        for n in _order(_terms(passed, scores, demand, prefer))[:most_passed]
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


def deciding_term(verdicts: Sequence[Verdict], demand: Demand, prefer: str | None) -> Term | None:
    """Return what put the best candidate ahead of the next, if two passed and they did not tie."""
    two = [each for each in verdicts[:2] if not each.objection]
    terms = _terms([x.candidate for x in two], [x.score for x in two], demand, prefer)
    return next((term for term, values in terms.items() if len(set(values)) == 2), None)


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


def _terms(
    candidates: Sequence[Candidate], scores: Sequence[float], demand: Demand, prefer: str | None
) -> dict[Term, Sequence[float]]:
    """Return what ranks them, the weightiest first. Pools on one disk tie until `emptiness`."""
    favours = demand.favours
    return {
        "preference": [each.name == prefer for each in candidates] if prefer else (),
        "favour": [favours.get(each.name, 0) for each in candidates] if favours else (),
        "score": scores,
        "emptiness": [-x.provisioned if x.whole else 0 for x in map(demand.space_on, candidates)],
    }


def _order(terms: Mapping[Term, Sequence[float]]) -> list[int]:
    """Return the candidates' positions, best first."""
    order = list(range(len(terms["score"])))
    for key in filter(None, [*terms.values()][::-1]):  # Each sort keeps the order of its ties.
        order.sort(key=key.__getitem__, reverse=True)
    return order


def _would_suit(verdict: Verdict, demand: Demand) -> bool:
    """Whether a candidate is in the right zone and has the specs, whatever its state."""
    checks = (filters.veto, filters.availability_zone, filters.capabilities)
    return not any(check(verdict.candidate, demand) for check in checks)
