"""How much room a pool or a host has. Filters, weighers and reports all use this figure."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

Measure = float | Literal["infinite", "unknown"] | None  # A back end need not know its size.


@dataclass(frozen=True)
class Space:
    """One measure of a pool or a host, such as gigabytes or processors."""

    total: Measure
    free: Measure  # What is physically unused.
    provisioned: float  # What has been promised, including creates in flight.
    reserved_percentage: int = 0
    ratio: float = 1.0
    thin: bool = True
    # On a shared disk, `total` and `free` are this pool's part, and this is all that it may use.
    whole: "Space | None" = None

    @cached_property
    def is_measured(self) -> bool:
        return isinstance(self.total, int | float) and isinstance(self.free, int | float)

    @cached_property
    def thick(self) -> "Space":
        """The same space, for a demand that takes all of its amount at once."""
        return replace(self, thin=False)

    @cached_property
    def room(self) -> float:
        """How much more may be promised."""
        if self.whole:
            return round((self.whole if self.thin else self.whole.thick).room, 2)
        total, free = self.total, self.free
        if not isinstance(free, int | float):
            return math.inf
        if not isinstance(total, int | float):  # The reserve is a percentage, which needs a total.
            return 0 if self.reserved_percentage else free
        reserve = total * self.reserved_percentage // 100
        if not self.thin:
            return min(total - reserve - self.provisioned, free - reserve)
        if free <= reserve:  # No ratio makes room in a pool that is physically full.
            return 0
        return (total - reserve) * self.ratio - self.provisioned
