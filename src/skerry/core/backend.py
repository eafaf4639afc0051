"""A configured driver, and what keeps it from running."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from skerry.core.errors import Invalid, Unavailable

D = TypeVar("D", covariant=True)


@dataclass(frozen=True)
class Gap:
    """Something that this machine lacks."""

    problem: str
    remedy: str


@dataclass(frozen=True)
class Backend(Generic[D]):
    kind: str  # "volume back end", "compute host".
    name: str
    driver: D
    gaps: Sequence[Gap]

    @property
    def outage(self) -> str | None:
        """Why it cannot run, and what mends that."""
        if not self.gaps:
            return None
        reasons = "; ".join(f"{gap.problem} ({gap.remedy})" for gap in self.gaps)
        return f"The {self.kind} {self.name} cannot run: {reasons}."

    def usable(self) -> D:
        if self.outage:
            raise Unavailable(self.outage)
        return self.driver


def require_configured(kind: str, in_use: Iterable[str], configured: Iterable[str]) -> None:
    if lost := sorted(set(in_use) - set(configured)):
        raise Invalid(
            f"The {kind} {', '.join(lost)} holds resources but is not configured. "
            "Start with the profile and the configuration that had it."
        )
