"""The rows of host aggregates."""

from skerry.core.table import Record, Table

ZONE_KEY = "availability_zone"  # In an aggregate's metadata.


class Aggregate(Record, frozen=True, kw_only=True):
    name: str
    hosts: list[str] = []
    metadata: dict[str, str] = {}

    @property
    def zone(self) -> str | None:
        return self.metadata.get(ZONE_KEY)


AGGREGATES = Table("host_aggregates", Aggregate, "aggregate", unique=["name"], cached=True)
