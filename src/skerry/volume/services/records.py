"""Enabling, disabling, freezing and thawing a back end.

A disabled back end gets no new volumes. A frozen one also refuses new snapshots, and the removal
of what it has.
"""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import NotFound, as_invalid
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import BINARY, find_backend_name
from skerry.volume.tables import BACKEND_STATES, BackendState


class Host(Struct):
    host: str


def set_disabled(
    ctx: Context[VolumeService], host: str, binary: str | None, disabled: bool, reason: str | None
) -> None:
    if binary not in (None, BINARY):
        raise NotFound(f"There is no service {binary}. Every one is a {BINARY}.")
    _update_state(ctx, host, disabled=disabled, disabled_reason=reason)


def set_frozen(ctx: Context[VolumeService], host: str, *, frozen: bool) -> None:
    with as_invalid():
        _update_state(ctx, host, frozen=frozen)


def _update_state(ctx: Context[VolumeService], host: str, **changes: object) -> BackendState:
    tx, backend = ctx.tx, find_backend_name(ctx.service, host)
    state = BACKEND_STATES.find(tx, backend) or BACKEND_STATES.insert(tx, BackendState(id=backend))
    return BACKEND_STATES.update(tx, state, **changes)
