"""Host-assisted migration: copying a share's files, where no driver can send its data.

Its snapshots cannot follow. The share is read-only from the start of the copy, unless one of the
two instances is on another machine. Then there are two passes, and only the last is read-only.
"""

from skerry.core.errors import DriverError
from skerry.share.backends import ShareBackend, has_two_passes
from skerry.share.driver_values import with_source_address
from skerry.share.drivers.abilities import Copying, CopyingRemotely
from skerry.share.drivers.protocol import REPLICATION, ExportInfo, Source, WouldLoseData
from skerry.share.instance_sync.pair import InstancePair
from skerry.share.tables import Share


def needs_host_assistance(share: Share, source: ShareBackend, target: ShareBackend) -> bool:
    return REPLICATION in share.lacks or not source.can_send_to(target)


def obstacle_to_copy(source: ShareBackend, target: ShareBackend) -> str | None:
    if not has_two_passes(source, target):
        return None
    if not any(isinstance(each.driver, Copying) for each in (source, target)):
        return "A share moves between two such pools by way of one that is on a node's own disk."
    if source.node != target.node:
        return "A share moves to or from a file server only on the node that manages that server."
    return None


def copy_files(pair: InstancePair) -> None:
    """Create the target as an empty share, and fill it with the source's files."""
    source, target = pair.active, pair.other
    target.driver.create_share(target.share, None, target.server)
    if has_two_passes(source.backend, target.backend):
        copy_pass(pair, is_last=False)
        return
    files = Source(source.backend.copying().directory(source.share, source.server))
    files = with_source_address(pair.service, target, source, files)
    target.backend.copying().fill(target.share, files, target.server)


def copy_pass(pair: InstancePair, *, is_last: bool) -> None:
    """The target has twice its size meanwhile, since a changed file is written beside the old."""
    source, target = pair.active, pair.other
    size_gib = target.share.size_gib
    target.driver.resize_share(target.share._replace(size_gib=2 * size_gib), target.server)
    if isinstance(source.backend.driver, CopyingRemotely):
        path = target.backend.copying().directory(target.share, target.server)
        source.backend.copying_remotely().copy_to(
            source.share, path, source.server, is_last=is_last
        )
    else:
        path = source.backend.copying().directory(source.share, source.server)
        target.backend.copying_remotely().copy_from(
            target.share, path, target.server, is_last=is_last
        )
    try:
        target.driver.resize_share(target.share, target.server)
    except WouldLoseData:
        raise DriverError(
            f"The share holds more than its size, {size_gib} GiB. Extend it, and migrate it again."
        ) from None


def exports_of_copy(pair: InstancePair) -> ExportInfo:
    """The target exists already, so creating it again only returns its export paths."""
    target = pair.other
    return target.driver.create_share(target.share, None, target.server)
