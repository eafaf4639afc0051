"""The shares of a server's guest, which its host serves from their directories."""

from pathlib import Path

from skerry.compute.drivers.protocol import SharedDirectory
from skerry.compute.service import ComputeService
from skerry.compute.tables import SHARE_ATTACHMENTS, ShareAttachment
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.share.driver_values import BackendInstance, backend_instance
from skerry.share.drivers.abilities import Copying
from skerry.share.tables import LOCKS, SHARES, Share


def local_instance(
    service: ComputeService, tx: Transaction, share: Share, node: str
) -> BackendInstance:
    """Return a share's active instance, or refuse one whose files are not on this node."""
    instance = backend_instance(service.shares, tx, share)
    if instance.backend.node != node or not isinstance(instance.backend.driver, Copying):
        raise Conflict(
            f"The files of share {share.id} are not on the server's machine, so it cannot be "
            "attached. Mount it over the network."
        )
    return instance


def shared_directories(service: ComputeService, server_id: str, node: str) -> list[SharedDirectory]:
    with service.db.read() as tx:
        instances = {
            each.tag: local_instance(service, tx, SHARES.get(tx, each.share_id), node)
            for each in SHARE_ATTACHMENTS.all(tx, server_id=server_id)
        }
    return [SharedDirectory(tag, _directory(instance)) for tag, instance in instances.items()]


def awaited_directories(service: ComputeService, server_id: str) -> list[SharedDirectory]:
    """Describe the shares of a guest that waits for a migration. They have yet to be copied."""
    with service.db.read() as tx:
        found = SHARE_ATTACHMENTS.all(tx, server_id=server_id)
    return [SharedDirectory(each.tag, None) for each in found]


def release_share(tx: Transaction, attachment: ShareAttachment) -> None:
    LOCKS.delete_all(tx, id=attachment.lock_id)
    SHARE_ATTACHMENTS.delete(tx, attachment)


def _directory(instance: BackendInstance) -> Path:
    driver = instance.driver
    assert isinstance(driver, Copying)
    return driver.directory(instance.share, instance.server)
