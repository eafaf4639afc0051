from dataclasses import dataclass, field
from pathlib import Path

from skerry.core.backend import Backend
from skerry.core.database import Database
from skerry.core.quota import Quota
from skerry.network.drivers.protocol import NetworkDriver
from skerry.network.settings import NetworkSettings


@dataclass(frozen=True)
class NetworkService:
    """It has no operations. A port's user plugs it in, and `wiring` keeps the rest in step."""

    db: Database
    settings: NetworkSettings
    quota: Quota
    backend: Backend[NetworkDriver]
    lock: Path  # Held from reading the rows until the driver has followed them.
    troubles: dict[str, str] = field(default_factory=dict)  # Why a fixture is not in place, by id.
