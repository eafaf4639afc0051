"""Scheduler hints: placing a new server with other servers, or away from them."""

from msgspec import Struct

from skerry.compute.scheduler.choose_host import veto_all_except
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS
from skerry.core.errors import as_invalid


class Hints(Struct):
    """As in OpenStack, a hint that no filter knows is ignored."""

    group: str | None = None
    same_host: str | list[str] = []
    different_host: str | list[str] = []


def hint_vetoes(ctx: ComputeContext, hints: Hints) -> dict[str, str]:
    """Return the hosts that the hints rule out, each with the reason.

    `group` is not among them. The server stores it, since it also applies to later moves.
    """
    vetoes = dict.fromkeys(_hosts_of(ctx, hints.different_host), "has a server of 'different_host'")
    if hints.same_host:
        wanted = _hosts_of(ctx, hints.same_host)
        vetoes |= veto_all_except(ctx.service, wanted, "is not the 'same_host'")
    return vetoes


def _hosts_of(ctx: ComputeContext, hint: str | list[str]) -> list[str]:
    server_ids = [hint] if isinstance(hint, str) else hint
    with as_invalid():
        servers = [ctx.owned(SERVERS, server_id) for server_id in server_ids]
    return [server.host for server in servers if server.host]
