"""Which filters and weighers run. Other packages add their own by entry point."""

from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from typing import NamedTuple, TypeVar

from skerry.core.errors import Invalid
from skerry.placement import filters, weighers
from skerry.placement.filters import Filter
from skerry.placement.weighers import Weigher

T = TypeVar("T")

_FILTERS: Mapping[str, Filter] = {
    "AvailabilityZoneFilter": filters.availability_zone,
    "CapabilitiesFilter": filters.capabilities,
    "CapacityFilter": filters.capacity,
}
_WEIGHERS: Mapping[str, Weigher] = {
    "CapacityWeigher": weighers.capacity,
    "AllocatedCapacityWeigher": weighers.allocated_capacity,
}


class Policy(NamedTuple):
    filters: Mapping[str, Filter]
    weighers: Mapping[str, Weigher]


def load(filter_names: Sequence[str], weigher_names: Sequence[str]) -> Policy:
    return Policy(
        {name: _find("filter", name, _FILTERS) for name in filter_names},
        {name: _find("weigher", name, _WEIGHERS) for name in weigher_names},
    )


def _find(kind: str, name: str, built_in: Mapping[str, T]) -> T:
    if name in built_in:
        return built_in[name]
    offered = entry_points(group=f"skerry.scheduler_{kind}s")
    if name not in offered.names:
        known = ", ".join(sorted({*built_in, *offered.names}))
        raise Invalid(f"The scheduler {kind} '{name}' is not installed. These are: {known}.")
    found: T = offered[name].load()
    return found


DEFAULT = load(list(_FILTERS), ["CapacityWeigher"])
