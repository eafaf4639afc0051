"""Host-assisted migration: copying a share's files, where no driver can send its data.

The share is read-only from the start of the copy, and its snapshots cannot follow.
"""

from skerry.core.database import Transaction
from skerry.share.driver_values import backend_instance, with_source_address
from skerry.share.drivers.protocol import ExportInfo, Source
from skerry.share.instance_sync.pair import InstancePair
from skerry.share.service import ShareService
from skerry.share.tables import Share


def needs_host_assistance(service: ShareService, tx: Transaction, share: Share, pool: str) -> bool:
    """Return whether the share's driver is unable to send it to this pool."""
    source = backend_instance(service, tx, share).backend
    return not source.can_send_to(service.backend(pool))


def copy_files(pair: InstancePair) -> None:
    """Create the target as an empty share, and fill it with the source's files."""
    source, target = pair.active, pair.other
    target.driver.create_share(target.share, None, target.server)
    files = Source(source.backend.copying().directory(source.share, source.server))
    files = with_source_address(pair.service, target, source, files)
    target.backend.copying().fill(target.share, files, target.server)


def exports_of_copy(pair: InstancePair) -> ExportInfo:
    """The target exists already, so creating it again only returns its export paths."""
    target = pair.other
    return target.driver.create_share(target.share, None, target.server)
