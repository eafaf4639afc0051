"""Which host's node runs an operation."""

from skerry.compute.backends import Host
from skerry.compute.service import ComputeService
from skerry.compute.tables import SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.volume.tables import Attachment


def host_of(service: ComputeService, tx: Transaction, record: Resource) -> Host | None:
    """Return the server's present host, also for an operation on one of its attachments.

    A migration runs on its source host, because only there can the guest be asked to shut down.
    """
    server = SERVERS.find(tx, record.server_id or "") if isinstance(record, Attachment) else record
    return service.hosts[server.host] if isinstance(server, Server) and server.host else None
