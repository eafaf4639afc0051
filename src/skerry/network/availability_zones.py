"""The one availability zone of networks and routers, since each of them reaches every node."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from skerry.core.errors import NotFound
from skerry.core.fields import Json, Text

ZONE = "nova"  # Neutron's default.
Hints = Annotated[list[Text], Meta(max_length=16)]


def checked(hints: Sequence[str]) -> list[str]:
    for hint in set(hints) - {ZONE}:
        raise NotFound(f"Availability zone {hint} could not be found. There is only '{ZONE}'.")
    return sorted(set(hints))


def view(hints: Sequence[str]) -> Json:
    return {"availability_zone_hints": hints, "availability_zones": [ZONE]}
