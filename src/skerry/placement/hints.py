"""The scheduler hints `same_host` and `different_host`, for shares, volumes and servers alike.

A service looks up the resources that a hint names, and gives their hosts here. A pool's host is its
back end, so all the pools of one back end count as one host.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple


class Affinity(NamedTuple):
    """A new resource must be on one of these hosts, or must be on none of them."""

    hosts: Collection[str]  # A pool's name stands for its back end.
    together: bool
    reason: str  # What a user is told of each candidate that this rules out.

    def allows(self, candidate: str) -> bool:
        return (_host_of(candidate) in map(_host_of, self.hosts)) == self.together


def affinity_vetoes(candidates: Collection[str], rules: Iterable[Affinity]) -> dict[str, str]:
    """Return the candidates that break a rule, each with the reason of the last that it breaks."""
    return {name: rule.reason for rule in rules for name in candidates if not rule.allows(name)}


def hint_ids(hint: str | list[str]) -> list[str]:
    """Return the ids in a hint, which may be one id or a list of them."""
    return [hint] if isinstance(hint, str) else hint


def _host_of(candidate: str) -> str:
    return candidate.partition("#")[0]
