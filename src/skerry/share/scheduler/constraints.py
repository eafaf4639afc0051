"""Conditions that one request puts on pools, which hints and the kind of request add to."""

from collections.abc import Callable, Collection, Sequence

from skerry.placement.scheduler import Candidate


class PoolConstraints:
    """What rules pools out, beyond a type's extra specs, and which of the rest is preferred."""

    def __init__(self) -> None:
        self.prefer: str | None = None
        self.admits_disabled = False  # An administrator has named the host.
        self._conditions: list[tuple[Callable[[str], bool], str]] = []

    def require(self, holds: Callable[[str], bool], otherwise: str) -> None:
        """Rule out each pool whose name fails a test. `otherwise` is the reason that users see."""
        self._conditions.append((holds, otherwise))

    def avoid(self, pools: Collection[str | None], because: str) -> None:
        self.require(lambda pool: pool not in pools, because)

    def vetoes(self, candidates: Sequence[Candidate]) -> dict[str, str]:
        """Return the first reason against each pool."""
        return {
            pool.name: reason
            for holds, reason in reversed(self._conditions)
            for pool in candidates
            if not holds(pool.name)
        }
