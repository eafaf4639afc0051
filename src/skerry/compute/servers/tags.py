"""Changing a server's tags. As in Nova, a lock does not prevent that."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.core import events
from skerry.core.errors import NotFound, WrongStatus

Tag = Annotated[str, Meta(min_length=1, max_length=60, pattern=r"^[^,/]*\Z")]
Tags = Annotated[list[Tag], Meta(max_length=50)]

_STATES = ("active", "paused", "suspended", "stopped")


def set_server_tags(ctx: ComputeContext, server: Server, tags: Iterable[str]) -> list[str]:
    if server.state not in _STATES:
        wanted = " or ".join(_STATES)
        raise WrongStatus(
            f"Server {server.id} is {server.state}, and for this it must be {wanted}."
        )
    events.emit(ctx.tx, "server.update.end", server)
    return SERVERS.update(ctx.tx, server, tags=sorted(set(tags))).tags


def require_tag(server: Server, tag: str) -> None:
    if tag not in server.tags:
        raise NotFound(f"Server {server.id} has no tag '{tag}'.")
