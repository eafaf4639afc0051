"""Finds a back end by its host name, and says whether it is disabled or frozen."""

from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound
from skerry.storage.pools import backend_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKEND_STATES, BackendState

BINARY = "cinder-volume"


def find_backend_name(service: VolumeService, host: str) -> str:
    """Return the name of the back end in "NODE@BACKEND" or "NODE@BACKEND#POOL"."""
    for name in service.pools.backends:
        if service.pools.host(name) == backend_name(host):
            return name
    raise NotFound(f"There is no volume service on the host {host}.")


def get_backend_state(tx: Transaction, backend: str) -> BackendState:
    return BACKEND_STATES.find(tx, backend) or BackendState(id=backend)


def require_not_frozen(tx: Transaction, pool: str | None) -> None:
    if pool and get_backend_state(tx, backend_name(pool)).frozen:
        raise Invalid("An administrator has frozen the back end, so nothing on it may change.")
