"""The rows of server groups."""

from skerry.core import quota
from skerry.core.table import Owned, Table


class ServerGroup(Owned, frozen=True, kw_only=True):
    user_id: str
    name: str
    policy: str
    max_server_per_host: int | None = None  # Under `anti-affinity`, where it is otherwise 1.


SERVER_GROUPS = Table(
    "server_groups",
    ServerGroup,
    "server group",
    indexes=["project_id"],
    charges=lambda row: quota.charge(
        "compute", row.project_id, {"server_groups": 1}, user=row.user_id
    ),
)
