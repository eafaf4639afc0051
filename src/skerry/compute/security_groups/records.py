"""Adding a server to a security group and removing it. A server is in the groups of its ports."""

from collections.abc import Sequence

from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.service import ComputeContext, network_context
from skerry.compute.tables import SERVERS
from skerry.core.errors import Invalid, NotFound
from skerry.network.ports import bindings
from skerry.network.security_groups.records import (
    find_security_group,
    security_groups_of,
    set_security_groups,
)
from skerry.network.tables import Port, SecurityGroup


def list_server_security_groups(ctx: ComputeContext, server_id: str) -> list[SecurityGroup]:
    return security_groups_of(ctx.tx, bindings.ports_of(ctx.tx, ctx.owned(SERVERS, server_id).id))


def add_security_group(ctx: ComputeContext, server_id: str, reference: str) -> None:
    group, ports = _group_and_ports(ctx, server_id, reference)
    if not ports:
        raise Invalid(f"Server {server_id} has no port to put in a security group.")
    for port in ports:
        set_security_groups(network_context(ctx), port, [*port.security_groups, group.id])


def remove_security_group(ctx: ComputeContext, server_id: str, reference: str) -> None:
    group, ports = _group_and_ports(ctx, server_id, reference)
    if group not in security_groups_of(ctx.tx, ports):
        raise NotFound(f"Server {server_id} is not in the security group {reference}.")
    for port in ports:
        kept = [each for each in port.security_groups if each != group.id]
        set_security_groups(network_context(ctx), port, kept)


def _group_and_ports(
    ctx: ComputeContext, server_id: str, reference: str
) -> tuple[SecurityGroup, Sequence[Port]]:
    server = get_unlocked_server(ctx, server_id)
    group = find_security_group(ctx.tx, server.project_id, reference)
    return group, bindings.ports_of(ctx.tx, server.id)
