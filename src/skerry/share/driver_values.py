"""Turning rows into the plain values that drivers take, and storing what drivers return."""

from calendar import timegm
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from ipaddress import ip_network

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Name, Text
from skerry.host.interfaces import shortest
from skerry.share.backends import ShareBackend
from skerry.share.drivers import protocol
from skerry.share.drivers.protocol import ExportInfo, Source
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

# The `driver_options` of a request to manage something.
DriverOptions = dict[Name, Text | int | float | bool] | None


@dataclass(frozen=True)
class BackendInstance:
    """One instance of a share as its driver knows it, with the back end and server that have it."""

    backend: ShareBackend
    share: protocol.Share
    server: protocol.Server | None
    mountable: bool  # Whether its snapshots are exported.

    @property
    def driver(self) -> protocol.ShareDriver:
        return self.backend.usable()

    def snapshot(self, snapshot: Snapshot) -> protocol.Snapshot:
        """Return this instance's copy of a snapshot."""
        mountable = self.mountable and not snapshot.group_snapshot_id
        is_stored = snapshot.created_at != datetime.min
        taken_at = timegm(snapshot.created_at.timetuple()) if is_stored else None
        copy_id = snapshot.instance_id(self.share.id)
        return protocol.Snapshot(copy_id, self.share, mountable, taken_at)


def backend_instance(service: ShareService, tx: Transaction, share: Share) -> BackendInstance:
    """Return a share's active instance, or the one given by `Replica.as_share`."""
    backend = service.backend(share.pool) if share.pool else None
    if not (share.pool and backend) or (backend.driver.local and not share.share_server_id):
        raise Invalid(f"Share {share.id} was never built, so nothing of it is on a back end.")
    server = SERVERS.get(tx, share.share_server_id) if share.share_server_id else None
    name = None if share.has_default_name else share.mount_point_name
    return BackendInstance(
        backend,
        protocol.Share(share.instance_id, pool_name(share.pool), share.protocol, share.size, name),
        driver_server(server) if server else None,
        mountable="mount_snapshot_support" in share.features,
    )


def other_backend_instances(
    service: ShareService, tx: Transaction, share: Share
) -> list[tuple[Replica, BackendInstance]]:
    """Return the share's other instances that are on a back end."""
    replicas = [each for each in REPLICAS.all(tx, share_id=share.id) if each.pool]
    return [
        (replica, backend_instance(service, tx, replica.as_share(share))) for replica in replicas
    ]


def is_built(service: ShareService, share: Share) -> bool:
    """Return whether a share got as far as a back end, so that `backend_instance` succeeds."""
    pool = share.pool
    return bool(pool and (share.share_server_id or not service.backend(pool).driver.local))


def with_source_address(
    service: ShareService, reader: BackendInstance, holder: BackendInstance, source: Source
) -> Source:
    """Add to a source, which `holder`'s driver gave, the address at which `reader` can fetch it."""
    address = service.cluster.address_for(reader.backend.node, holder.backend.node)
    return source._replace(address=address)


def driver_server(server: ShareServer) -> protocol.Server:
    return protocol.Server(server.id, server.identifier)


def driver_rule(rule: AccessRule) -> protocol.Rule:
    to = shortest(ip_network(rule.access_to)) if rule.access_type == "ip" else rule.access_to
    return protocol.Rule(rule.access_type, to, rule.access_level)


def options_as_text(options: DriverOptions) -> dict[str, str]:
    return {name: str(value) for name, value in (options or {}).items()}


def store_export_locations(tx: Transaction, instance_id: str, paths: Sequence[str]) -> None:
    """Store an instance's export paths. The row of a path that stays is kept, with its id."""
    rows = {each.path: each for each in EXPORT_LOCATIONS.all(tx, instance_id=instance_id)}
    if rows.keys() == set(paths):  # An administrator may have chosen which is preferred.
        return
    for position, path in enumerate(paths):
        preferred = position == 0
        if (row := rows.pop(path, None)) is None:
            location = ExportLocation(instance_id=instance_id, path=path, preferred=preferred)
            EXPORT_LOCATIONS.insert(tx, location)
        elif row.preferred != preferred:
            EXPORT_LOCATIONS.update(tx, row, preferred=preferred)
    for row in rows.values():
        EXPORT_LOCATIONS.delete(tx, row)


def store_export_paths(tx: Transaction, paths: protocol.ExportPaths) -> None:
    """Store the paths that a change of their server has given to instances that are exported."""
    for instance_id, own in paths.items():
        if EXPORT_LOCATIONS.first(tx, instance_id=instance_id):
            store_export_locations(tx, instance_id, list(own))


def store_snapshot_copy(
    tx: Transaction, snapshot: Snapshot, instance_id: str, served: ExportInfo
) -> Snapshot:
    """Record that one instance of a share has a snapshot."""
    store_export_locations(tx, snapshot.instance_id(instance_id), served.export_paths)
    changes: dict[str, object] = {"copies": snapshot.copies | {instance_id: served.location}}
    if instance_id == SHARES.get(tx, snapshot.share_id).instance_id:
        changes["location"] = served.location
    return SNAPSHOTS.update(tx, snapshot, **changes)
