"""A decision of the scheduler in words: why one candidate won, and what ruled the others out."""

from collections import defaultdict
from collections.abc import Sequence

from skerry.explain.decisions import StoredVerdict

_MOST_NAMED = 3
_TERMS = {
    "favour": "the server group's policy favours it",
    "emptiness": "it tied for the best score and had the least provisioned",
}
_WEIGHERS = {
    "CapacityWeigher": "had the most room",
    "AllocatedCapacityWeigher": "had the least provisioned",
}


def summarize(verdicts: Sequence[StoredVerdict], noun: str) -> str:
    """`verdicts` has the best first. `noun` is "pool" or "host"."""
    passed, removed = [each for each in verdicts if not each.removed_by], defaultdict(list)
    for each in verdicts[len(passed) :]:
        removed[each.reason].append(each.name)
    if passed:
        told = f"Skerry chose {passed[0].name} in zone {passed[0].zone}: {_why(passed, noun)}."
    else:
        told = f"No {noun} fit." if verdicts else f"No {noun} is configured."
    groups = [f"{_listed(sorted(names))} ({reason})" for reason, names in removed.items()]
    return f"{told} Ruled out: {'; '.join(groups)}." if groups else told


def _why(passed: Sequence[StoredVerdict], noun: str) -> str:
    best, *others = passed
    if not others:
        return f"it was the only {noun} that fit"
    among = f"of the {len(passed)} {noun}s that fit"
    if best.reason:
        return f"{among}, it {best.reason}"
    if best.won_by and best.won_by in _TERMS:
        return f"{among}, {_TERMS[best.won_by]}"
    if not best.won_by and best.score == others[0].score:
        return f"{among}, it was the first of those that tied for the best score"
    leads = [
        _WEIGHERS.get(name, f"was rated highest by {name}")
        for name, weight in best.weights.items()
        if weight >= max(rivals := [each.weights.get(name, weight) for each in others])
        and weight > min(rivals)
    ]
    return f"{among}, it {' and '.join(leads) or 'had the best score in all'}"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
