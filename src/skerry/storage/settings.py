from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Label, Name, Positive, Section

DEFAULT_ZONE = "az1"


class BackendSettings(Section, frozen=True):
    enabled: bool = True
    storage_availability_zone: Name | None = None  # By default, `DEFAULT_ZONE`.
    pools: Annotated[tuple[Label, ...], Meta(min_length=1)] = ("pool1",)
    capacity_gib: Positive | None = None  # Of each pool. By default, the disk's.
    reserved_percentage: Annotated[int, Meta(ge=0, le=100)] = 0
    max_over_subscription_ratio: Annotated[float, Meta(ge=1, le=1000)] = 20.0

    def __post_init__(self) -> None:
        if len(set(self.pools)) < len(self.pools):
            raise ValueError("pools must have different names")
