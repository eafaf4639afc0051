"""The names of Cinder's services, and the checks that one is neither frozen nor disabled."""

from skerry.core.database import Transaction
from skerry.core.errors import Invalid, Unavailable
from skerry.storage.pools import backend_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKEND_STATES

BINARY, BACKUP_BINARY = "cinder-volume", "cinder-backup"


def backup_nodes(service: VolumeService) -> dict[str, str]:
    """Return the nodes that back volumes up, which is each that has a back end, with a zone."""
    return {each.node: each.zone for each in reversed([*service.pools.backends.values()])}


def backup_service_id(node: str) -> str:
    """Return the id of a backup service's state, which no back end can have as its name."""
    return f"{BACKUP_BINARY} on {node}"


def require_backup_service(service: VolumeService, tx: Transaction, pool: str) -> None:
    node = service.pools.backend(pool).node
    if BACKEND_STATES.get(tx, backup_service_id(node)).disabled:
        raise Unavailable("An administrator has disabled backups on the volume's node.")


def require_not_frozen(tx: Transaction, pool: str | None) -> None:
    if pool and BACKEND_STATES.get(tx, backend_name(pool)).frozen:
        raise Invalid("An administrator has frozen the back end, so nothing on it may change.")
