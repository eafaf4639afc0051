"""The one definition of room, used to filter, to weigh and to report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Space:
    """One measure of a pool or a host, such as gigabytes or processors."""

    total: float
    free: float  # What is physically unused.
    provisioned: float  # What has been promised, including creates in flight.
    reserved_percentage: int = 0
    ratio: float = 1.0
    thin: bool = True

    @property
    def reserve(self) -> float:
        return self.total * self.reserved_percentage // 100

    @property
    def room(self) -> float:
        """How much more may be promised."""
        usable = self.total - self.reserve
        if not self.thin:
            return min(usable - self.provisioned, self.free - self.reserve)
        if self.free <= self.reserve:  # No ratio makes room in a pool that is physically full.
            return 0
        return usable * self.ratio - self.provisioned
