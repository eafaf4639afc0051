"""The rows of interfaces. A server's port has one once it is tagged, attached or detached."""

from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class Interface(Resource, frozen=True, kw_only=True):
    """The id is the port's."""

    status: str = "attached"
    server_id: str
    tag: str | None = None


INTERFACES = Table(
    "server_interfaces", Interface, "interface", indexes=["server_id", "operation_id"]
)
