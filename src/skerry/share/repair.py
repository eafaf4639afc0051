"""Rebuilding a driver's own records from the database, if they are damaged."""

from collections.abc import Iterator
from functools import partial

from skerry.core.database import Transaction
from skerry.core.service_hooks import logging_failure
from skerry.share.driver_values import backend_instance, driver_rule, driver_server
from skerry.share.drivers.protocol import Granted
from skerry.share.drivers.rebuild import (
    ExpectedExport,
    ExpectedServer,
    ExpectedShare,
    ExpectedSnapshot,
    Rebuilding,
)
from skerry.share.servers.addresses import further_interfaces, server_interface
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    IN_FORCE,
    REPLICAS,
    RULES,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    Replica,
    Share,
    ShareInstance,
    ShareServer,
    Snapshot,
    rules_enforced_by,
)


def rebuild_driver_records(service: ShareService) -> Iterator[str]:
    """Have each driver check its records. Yield a line for each that had to rebuild them."""
    for backend in service.pools.backends.working:
        if isinstance(driver := backend.driver, Rebuilding):
            with logging_failure(f"mend share back end {backend.name}"):
                if line := driver.rebuild(partial(_expected_servers, service, backend.name)):
                    yield line


def _expected_servers(service: ShareService, backend: str) -> list[ExpectedServer]:
    """Return all that the database says a back end holds."""
    with service.db.read() as tx:
        built = SERVERS.all(tx, backend=backend, is_built=True)
        return [_expected_server(service, tx, server) for server in built]


def _expected_server(service: ShareService, tx: Transaction, server: ShareServer) -> ExpectedServer:
    instances = [ShareInstance(share, None) for share in SHARES.all(tx, share_server_id=server.id)]
    instances += [
        ShareInstance(replica.as_share(SHARES.get(tx, replica.share_id)), replica)
        for replica in REPLICAS.all(tx, share_server_id=server.id)
    ]
    shares = [_expected_share(service, tx, *each) for each in instances if each.share.pool]
    namespace, interface = server.details["namespace"], server_interface(service, tx, server)
    further = further_interfaces(tx, server)
    return ExpectedServer(driver_server(server), namespace, interface, shares, further)


def _expected_share(
    service: ShareService, tx: Transaction, share: Share, replica: Replica | None
) -> ExpectedShare:
    def exported(target_id: str, snapshot: Snapshot | None) -> ExpectedExport:
        if (location := EXPORT_LOCATIONS.first(tx, instance_id=target_id)) is None:
            return ExpectedExport(None, [])
        own = rules_enforced_by(share, snapshot, rules)
        return ExpectedExport(
            location.path, [Granted(driver_rule(rule), rule.access_key) for rule in own]
        )

    rules = RULES.all(tx, share_id=share.id, status=IN_FORCE)
    snapshots = [
        ExpectedSnapshot(
            target_id := each.instance_id(share.instance_id),
            each.copies.get(share.instance_id),
            exported(target_id, each),
        )
        for each in SNAPSHOTS.all(tx, share_id=share.id)
    ]
    # A host-assisted migration copies files, so its target has no checkpoints and is writable.
    replicated = [each for each in REPLICAS.all(tx, share_id=share.id) if each.migration != "host"]
    is_copy = replica in replicated
    is_secondary = replica is not None and is_copy and not replica.rescue_id
    return ExpectedShare(
        backend_instance(service, tx, share).share,
        exported(share.instance_id, None),
        snapshots,
        [each.link for each in replicated if each == replica or not is_secondary],
        read_only=is_copy or (share.is_frozen and replica is None),
        is_secondary=is_secondary,
    )
