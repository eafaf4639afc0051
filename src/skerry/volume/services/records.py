"""Enabling, disabling, freezing and thawing a back end.

A disabled back end gets no new volumes. A frozen one also refuses new snapshots, and the removal
of what it has. A node whose backup service is disabled starts no backup.
"""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import NotFound, as_invalid
from skerry.storage.backend_states import backend_on_host
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import BACKUP_BINARY, BINARY, backup_nodes, backup_service_id
from skerry.volume.tables import BACKEND_STATES


class Host(Struct):
    host: str


def set_disabled(
    ctx: Context[VolumeService], host: str, binary: str | None, disabled: bool, reason: str | None
) -> None:
    changes = {"disabled": disabled, "disabled_reason": reason}
    if binary in (None, BINARY):
        _update_state(ctx, host, **changes)
    elif binary == BACKUP_BINARY and host in backup_nodes(ctx.service):
        BACKEND_STATES.update(ctx.tx, backup_service_id(host), **changes)
    else:
        raise NotFound(f"There is no service {binary} on the host {host}.")


def set_frozen(ctx: Context[VolumeService], host: str, *, frozen: bool) -> None:
    with as_invalid():
        _update_state(ctx, host, frozen=frozen)


def _update_state(ctx: Context[VolumeService], host: str, **changes: object) -> None:
    BACKEND_STATES.update(ctx.tx, backend_on_host(ctx.service.pools, host), **changes)
