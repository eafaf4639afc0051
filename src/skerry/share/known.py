"""What the database says a back end holds, for a driver that must rebuild its own records."""

from skerry.core.database import Transaction
from skerry.share import hosting
from skerry.share.drivers.protocol import Granted
from skerry.share.drivers.rebuild import Exported, KnownServer, KnownShare, KnownSnapshot
from skerry.share.located import locate, rule_of, server_of
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    REPLICAS,
    RULES,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    Replica,
    Share,
    ShareServer,
)


def servers(service: ShareService, backend: str) -> list[KnownServer]:
    with service.db.read() as tx:
        built = SERVERS.all(tx, backend=backend, is_built=True)
        return [_server(service, tx, server) for server in built]


def _server(service: ShareService, tx: Transaction, server: ShareServer) -> KnownServer:
    instances: list[tuple[Share, Replica | None]] = [
        *((share, None) for share in SHARES.all(tx, share_server_id=server.id)),
        *(
            (replica.as_share(SHARES.get(tx, replica.share_id)), replica)
            for replica in REPLICAS.all(tx, share_server_id=server.id)
        ),
    ]
    shares = [_share(service, tx, *each) for each in instances if each[0].pool]
    interface = hosting.interface(service, tx, server)
    return KnownServer(server_of(server), server.details["namespace"], interface, shares)


def _share(
    service: ShareService, tx: Transaction, share: Share, replica: Replica | None
) -> KnownShare:
    def exported(target_id: str, snapshot_id: str | None) -> Exported:
        if (location := EXPORT_LOCATIONS.first(tx, instance_id=target_id)) is None:
            return Exported(None, [])
        own = (rule for rule in rules if rule.snapshot_id == snapshot_id)
        return Exported(location.path, [Granted(rule_of(rule), rule.access_key) for rule in own])

    rules = RULES.all(tx, share_id=share.id, status="active")
    snapshots = [
        KnownSnapshot(
            target_id := each.instance_id(share.instance_id),
            each.copies.get(share.instance_id),
            exported(target_id, each.id),
        )
        for each in SNAPSHOTS.all(tx, share_id=share.id)
    ]
    linked = [each for each in REPLICAS.all(tx, share_id=share.id) if each.migration != "host"]
    is_copy = replica in linked
    is_secondary = replica is not None and is_copy and not replica.rescue_id
    return KnownShare(
        locate(service, tx, share).share,
        exported(share.instance_id, None),
        snapshots,
        [each.link for each in linked if each == replica or not is_secondary],
        read_only=is_copy or (share.is_frozen and replica is None),
        is_secondary=is_secondary,
    )
