"""The name under which a share is exported, if its owner has chosen one."""

import re

from skerry.core.database import Transaction
from skerry.core.errors import Invalid, Refusal, translate_error
from skerry.core.fields import truth
from skerry.share.drivers.ledger.records import require_free_name
from skerry.share.extra_specs import MOUNT_POINT_PREFIX, TAKES_MOUNT_POINT_NAME
from skerry.share.tables import SHARES, Replica, Share, instances_of
from skerry.storage.pools import backend_name
from skerry.storage.types import StorageType

_DEFAULT_PREFIX = "{project_id}_"
_DEFAULT_NAME = re.compile(r"(?i)(share|snapshot)-[0-9a-f-]{36}")


def prefixed_name(name: str | None, share: Share, share_type: StorageType) -> str | None:
    """Check the name that a request gives, and return it with its type's prefix."""
    if name is None:
        return None
    if not truth(share_type.extra_specs.get(TAKES_MOUNT_POINT_NAME)):
        raise Invalid(f"'mount_point_name' needs a share type with {TAKES_MOUNT_POINT_NAME}.")
    prefix = share_type.extra_specs.get(MOUNT_POINT_PREFIX, _DEFAULT_PREFIX).strip()
    full = prefix.replace("{project_id}", share.project_id).replace("{user_id}", share.user_id)
    full += name
    with translate_error(Refusal, Invalid):
        require_free_name(full, taken=())
    if _DEFAULT_NAME.fullmatch(full):
        raise Invalid(f"'{full}' has the form of the names that back ends choose themselves.")
    return full


def is_name_held_beside(tx: Transaction, new: Replica) -> bool:
    """Return whether another instance has the share's mount point name on a new one's server."""
    share = SHARES.get(tx, new.share_id)
    return share.mount_point_name is not None and any(
        (backend_name(other.pool), other.share_server_id)
        == (backend_name(new.pool or ""), new.share_server_id)
        for other, _ in instances_of(tx, [share])
        if other.pool and not other.has_default_name
    )
