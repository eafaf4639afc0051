"""The settings that every volume back end and share back end has."""

from typing import Annotated

from msgspec import Meta

from skerry.core.backend import ANY_NODE, qualified
from skerry.core.fields import Label, Name, Positive, Section

DEFAULT_ZONE = "az1"


class BackendSettings(Section, frozen=True):
    enabled: bool = True
    """False removes a back end that the profile has."""
    shared: bool = False
    """Several nodes reach its storage, and each lists it. It needs `advertise`."""
    storage_availability_zone: Name | None = None
    """The zone that it is in. By default, `az1`."""
    pools: Annotated[tuple[Label, ...], Meta(min_length=1)] = ("pool1",)
    """The names of its pools."""
    capacity_gib: Positive | None = None
    """The size of each pool. By default, that of its disk, which is counted once for all the pools
    and compute hosts on it."""
    reserved_percentage: Annotated[int, Meta(ge=0, le=100)] = 0
    """The part of each pool that placement sets aside."""
    max_over_subscription_ratio: Annotated[float, Meta(ge=1, le=1000)] = 20.0
    """How many times over a thin pool may be promised."""

    def __post_init__(self) -> None:
        if len(set(self.pools)) < len(self.pools):
            raise ValueError("pools must have different names")

    def name_on(self, node: str, name: str) -> str:
        """Return what the whole cloud calls this back end, or one of its pools."""
        return qualified(ANY_NODE if self.shared else node, name)
