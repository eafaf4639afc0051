"""Enabling and disabling a back end. A disabled one keeps what it has, and gets nothing new."""

from typing import Annotated

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import NotFound
from skerry.core.fields import Name, Text
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.service import ShareService
from skerry.share.tables import BACKEND_STATES
from skerry.storage.backend_states import BackendState, backend_on_host

BINARY = "manila-share"


class ServiceName(Struct):
    host: Name
    binary: Name


class Disabling(ServiceName):
    disabled_reason: Annotated[Text | None, versioned(since=mv.DISABLED_REASON)] = None


def set_disabled(
    ctx: Context[ShareService], name: ServiceName, *, disabled: bool, reason: str | None = None
) -> BackendState:
    if name.binary != BINARY:
        raise NotFound(f"There is no service {name.binary}. Every one is a {BINARY}.")
    backend = backend_on_host(ctx.service.pools, name.host)
    reason = (reason or "").strip() or None
    return BACKEND_STATES.update(ctx.tx, backend, disabled=disabled, disabled_reason=reason)
