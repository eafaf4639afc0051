"""The name of Cinder's service, and the check that a back end is not frozen."""

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.storage.pools import backend_name
from skerry.volume.tables import BACKEND_STATES

BINARY = "cinder-volume"


def require_not_frozen(tx: Transaction, pool: str | None) -> None:
    if pool and BACKEND_STATES.get(tx, backend_name(pool)).frozen:
        raise Invalid("An administrator has frozen the back end, so nothing on it may change.")
