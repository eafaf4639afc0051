"""Which host's node runs an operation."""

from skerry.compute.backends import Host
from skerry.compute.service import ComputeService
from skerry.compute.tables import MIGRATIONS, SERVERS, Interface, Server
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.volume.tables import Attachment


def host_of(service: ComputeService, tx: Transaction, record: Resource) -> Host | None:
    """Return the server's present host, also for an operation on one of its devices.

    A migration runs on its source host, because only there can the guest be asked to shut down.
    An evacuation runs on its destination.
    """
    server: Resource | None = record
    if isinstance(record, Attachment | Interface):
        server = SERVERS.find(tx, record.server_id or "")
    if not (isinstance(server, Server) and server.host):
        return None
    evacuation = MIGRATIONS.first(tx, server_id=server.id, status="pre-migrating")
    return service.hosts[evacuation.destination if evacuation else server.host]
