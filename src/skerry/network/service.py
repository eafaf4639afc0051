from dataclasses import dataclass

from skerry.core.backend import Backend
from skerry.core.database import Database
from skerry.core.quota import Quota
from skerry.network.drivers.protocol import NetworkDriver
from skerry.network.settings import NetworkSettings


@dataclass(frozen=True)
class NetworkService:
    """It has no operations: nothing exists on the machine until a port's user plugs it in."""

    db: Database
    settings: NetworkSettings
    quota: Quota
    backend: Backend[NetworkDriver]
