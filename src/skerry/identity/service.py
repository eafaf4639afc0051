"""The identity service."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skerry.core.database import Database
from skerry.core.quota import Quota
from skerry.identity.settings import IdentitySettings
from skerry.identity.throttle import Throttle

REGION = "RegionOne"


class CatalogEntry(NamedTuple):
    type: str
    name: str
    path: str


@dataclass(frozen=True)
class IdentityService:
    db: Database
    settings: IdentitySettings
    catalog: Sequence[CatalogEntry]
    limited: Quota  # That of the one service whose limits are set here, by its type.
    throttle: Throttle = field(default_factory=Throttle)
