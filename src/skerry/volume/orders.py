"""What an administrator orders for a back end: to take no new volumes, or to stay as it is."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound
from skerry.storage.pools import backend_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKEND_STATES, BackendState


def backend_at(service: VolumeService, host: str) -> str:
    """Return the name of the back end in "NODE@BACKEND" or "NODE@BACKEND#POOL"."""
    for name in service.pools.backends:
        if service.pools.host(name) == backend_name(host):
            return name
    raise NotFound(f"There is no volume service on the host {host}.")


def state(tx: Transaction, backend: str) -> BackendState:
    return BACKEND_STATES.find(tx, backend) or BackendState(id=backend)


def give(ctx: Context[VolumeService], host: str, **changes: object) -> BackendState:
    backend = backend_at(ctx.service, host)
    known = BACKEND_STATES.find(ctx.tx, backend)
    return BACKEND_STATES.update(
        ctx.tx, known or BACKEND_STATES.insert(ctx.tx, BackendState(id=backend)), **changes
    )


def require_thawed(tx: Transaction, pool: str | None) -> None:
    if pool and state(tx, backend_name(pool)).frozen:
        raise Invalid("An administrator has frozen the back end, so nothing on it may change.")
