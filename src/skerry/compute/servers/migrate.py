"""Cold migration: moving a server to another host. It runs the operation of a resize."""

from typing import Annotated

from skerry.compute import microversions as mv
from skerry.compute.scheduler.moves import unable_hosts
from skerry.compute.scheduler.zones import host_vetoes
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.resize import resize_server_operation, start_migration
from skerry.compute.servers.shutdown import PowerOff, wants_hard_shutdown
from skerry.compute.service import ComputeContext
from skerry.core.fields import Name
from skerry.http.microversions import versioned


class ColdMigration(PowerOff, kw_only=True):
    host: Annotated[Name | None, versioned(since=mv.MIGRATE_TO_HOST)] = None


def migrate_server(ctx: ComputeContext, server_id: str, body: ColdMigration | None) -> None:
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, resize_server_operation, server_id)
    vetoes = unable_hosts(ctx.service, ctx.tx, server) | host_vetoes(
        ctx, body.host if body else None
    )
    start_migration(ctx, server, server, "migrate", vetoes, hard=hard)
