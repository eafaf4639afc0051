"""From rows to the plain values that drivers take, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_network

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.host.interfaces import shortest
from skerry.share.backends import ShareBackend
from skerry.share.drivers import protocol
from skerry.share.drivers.protocol import Served, Source
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    REPLICAS,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    ExportLocation,
    Replica,
    Share,
    ShareServer,
    Snapshot,
)
from skerry.storage.pools import pool_name


@dataclass(frozen=True)
class Located:
    """A share on its back end."""

    backend: ShareBackend
    share: protocol.Share
    server: protocol.Server | None
    mountable: bool

    @property
    def driver(self) -> protocol.ShareDriver:
        return self.backend.usable()

    def snapshot(self, snapshot: Snapshot) -> protocol.Snapshot:
        mountable = self.mountable and not snapshot.group_snapshot_id
        return protocol.Snapshot(snapshot.instance_id(self.share.id), self.share, mountable)


def source_for(service: ShareService, reader: Located, holder: Located, source: Source) -> Source:
    """Tell one back end's driver where to find what another's has given."""
    address = service.cluster.address_for(reader.backend.node, holder.backend.node)
    return source._replace(address=address)


def locate(service: ShareService, tx: Transaction, share: Share) -> Located:
    backend = service.backend(share.pool) if share.pool else None
    if not (share.pool and backend) or (backend.driver.local and not share.share_server_id):
        raise Invalid(f"Share {share.id} was never built, so nothing of it is on a back end.")
    server = SERVERS.get(tx, share.share_server_id) if share.share_server_id else None
    return Located(
        backend,
        protocol.Share(share.instance_id, pool_name(share.pool), share.protocol, share.size),
        server_of(server) if server else None,
        mountable="mount_snapshot_support" in share.features,
    )


def locate_secondaries(
    service: ShareService, tx: Transaction, share: Share
) -> list[tuple[Replica, Located]]:
    """Return the share's other instances that are on a back end."""
    replicas = [each for each in REPLICAS.all(tx, share_id=share.id) if each.pool]
    return [(replica, locate(service, tx, replica.as_share(share))) for replica in replicas]


def is_built(service: ShareService, share: Share) -> bool:
    """Whether `locate` would succeed."""
    pool = share.pool
    return bool(pool and (share.share_server_id or not service.backend(pool).driver.local))


def server_of(server: ShareServer) -> protocol.Server:
    return protocol.Server(server.id, server.identifier)


def rule_of(rule: AccessRule) -> protocol.Rule:
    to = shortest(ip_network(rule.access_to)) if rule.access_type == "ip" else rule.access_to
    return protocol.Rule(rule.access_type, to, rule.access_level)


def store_exports(tx: Transaction, instance_id: str, paths: Sequence[str]) -> None:
    if paths == [each.path for each in EXPORT_LOCATIONS.all(tx, instance_id=instance_id)]:
        return
    EXPORT_LOCATIONS.delete_all(tx, instance_id=instance_id)
    for position, path in enumerate(paths):
        location = ExportLocation(instance_id=instance_id, path=path, preferred=position == 0)
        EXPORT_LOCATIONS.insert(tx, location)


def store_copy(tx: Transaction, snapshot: Snapshot, instance_id: str, served: Served) -> Snapshot:
    """Record that one instance of a share has a snapshot."""
    store_exports(tx, snapshot.instance_id(instance_id), served.export_paths)
    changes: dict[str, object] = {"copies": snapshot.copies | {instance_id: served.location}}
    if instance_id == SHARES.get(tx, snapshot.share_id).instance_id:
        changes["location"] = served.location
    return SNAPSHOTS.update(tx, snapshot, **changes)
