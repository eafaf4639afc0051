"""The scheduler's weighers. Each rates a candidate that passed the filters, higher for better."""

from collections.abc import Callable

from skerry.placement.terms import Candidate, Demand

Weigher = Callable[[Candidate, Demand], float]


def capacity(candidate: Candidate, demand: Demand) -> float:
    """Prefer the most room, and take a candidate of unknown size last."""
    space = demand.space_on(candidate)
    return space.room if space.is_measured else -1


def allocated_capacity(candidate: Candidate, demand: Demand) -> float:
    """Prefer the candidate that has promised least."""
    return -demand.space_on(candidate).provisioned
