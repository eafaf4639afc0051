"""Scheduler hints: placing a new server with other servers, or away from them."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS
from skerry.core.errors import as_invalid
from skerry.placement.hints import Affinity, affinity_vetoes, hint_ids


class Hints(Struct):
    """As in OpenStack, a hint that no filter knows is ignored."""

    group: str | Annotated[list[str], Meta(max_length=1)] | None = None
    same_host: str | list[str] = []
    different_host: str | list[str] = []

    def as_lists(self) -> dict[str, list[str]]:
        return {name: hint_ids(hint) for name, hint in structs.asdict(self).items() if hint}


def hint_vetoes(ctx: ComputeContext, hints: Hints) -> dict[str, str]:
    """Return the hosts that the hints rule out, each with the reason.

    `group` is not among them. The server stores it, since it also applies to later moves.
    """
    rules = [
        Affinity(_hosts_of(ctx, hints.different_host), False, "has a server of 'different_host'")
    ]
    if hints.same_host:  # As in Nova, the host of any one of those servers will do.
        rules.append(Affinity(_hosts_of(ctx, hints.same_host), True, "is not the 'same_host'"))
    return affinity_vetoes(ctx.service.hosts, rules)


def _hosts_of(ctx: ComputeContext, hint: str | list[str]) -> list[str]:
    with as_invalid():
        servers = [ctx.owned(SERVERS, server_id) for server_id in hint_ids(hint)]
    return [server.host for server in servers if server.host]
