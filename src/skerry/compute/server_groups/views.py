"""Server groups as JSON."""

from collections.abc import Sequence

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.tables import SERVERS, ServerGroup
from skerry.core.fields import Json


def server_group_views(call: ComputeCall, groups: Sequence[ServerGroup]) -> list[Json]:
    members = SERVERS.grouped(call.tx, "group_id", (group.id for group in groups))
    return [
        {
            "id": group.id,
            "name": group.name,
            "members": [server.id for server in members[group.id]],
            **call.versioned(until=mv.SERVER_GROUP_RULES, policies=[group.policy], metadata={}),
            **call.versioned(since=mv.SERVER_GROUP_RULES, policy=group.policy, rules=_rules(group)),
            **call.versioned(
                since=mv.SERVER_GROUP_OWNER, project_id=group.project_id, user_id=group.user_id
            ),
        }
        for group in groups
    ]


def _rules(group: ServerGroup) -> Json:
    return {"max_server_per_host": group.max_server_per_host} if group.max_server_per_host else {}
