"""Creating and deleting server groups."""

from typing import Literal

from skerry.compute.api_common import Body
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVER_GROUPS, SERVERS, ServerGroup
from skerry.core.errors import Invalid
from skerry.core.fields import Name, Positive

Policy = Literal["affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"]


class Rules(Body):
    max_server_per_host: Positive | None = None


class NewGroup(Body):
    name: Name
    policy: Policy
    rules: Rules | None = None


def create_server_group(ctx: ComputeContext, new: NewGroup) -> ServerGroup:
    most = new.rules.max_server_per_host if new.rules else None
    if most and new.policy != "anti-affinity":
        raise Invalid("Only the policy anti-affinity takes 'rules'.")
    group = ServerGroup(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        name=new.name,
        policy=new.policy,
        max_server_per_host=most,
    )
    ctx.service.quota.admit(ctx.tx, SERVER_GROUPS.charges(group))
    return SERVER_GROUPS.insert(ctx.tx, group)


def delete_server_group(ctx: ComputeContext, group_id: str) -> None:
    group = ctx.owned(SERVER_GROUPS, group_id)
    for server in SERVERS.all(ctx.tx, group_id=group.id):
        SERVERS.update(ctx.tx, server, group_id=None)
    SERVER_GROUPS.delete(ctx.tx, group)
