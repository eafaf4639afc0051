"""Server groups as JSON."""

from collections.abc import Sequence

from skerry.compute.api_common import ComputeCall
from skerry.compute.tables import SERVERS, ServerGroup
from skerry.core.fields import Json


def server_group_views(call: ComputeCall, groups: Sequence[ServerGroup]) -> list[Json]:
    members = SERVERS.grouped(call.tx, "group_id", (group.id for group in groups))
    return [
        {
            "id": group.id,
            "name": group.name,
            "policies": [group.policy],
            "members": [server.id for server in members[group.id]],
            "metadata": {},
        }
        for group in groups
    ]
