"""Creating and deleting server groups."""

from typing import Literal

from msgspec import Struct

from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVER_GROUPS, SERVERS, ServerGroup
from skerry.core.fields import Name


class NewGroup(Struct, forbid_unknown_fields=True):
    name: Name
    policies: tuple[Literal["affinity", "anti-affinity"]]


def create_server_group(ctx: ComputeContext, new: NewGroup) -> ServerGroup:
    caller = ctx.caller
    group = ServerGroup(
        project_id=caller.project_id, user_id=caller.user_id, name=new.name, policy=new.policies[0]
    )
    ctx.service.quota.admit(ctx.tx, SERVER_GROUPS.charges(group))
    return SERVER_GROUPS.insert(ctx.tx, group)


def delete_server_group(ctx: ComputeContext, group_id: str) -> None:
    group = ctx.owned(SERVER_GROUPS, group_id)
    for server in SERVERS.all(ctx.tx, group_id=group.id):
        SERVERS.update(ctx.tx, server, group_id=None)
    SERVER_GROUPS.delete(ctx.tx, group)
