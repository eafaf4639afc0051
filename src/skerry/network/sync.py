"""Keeping routers, uplinks, leases, firewall rules and DNS names in step with the rows.

The rows are the truth, and `synchronise` is safe to cut short. It runs after each request that
changes something, at start-up and every few seconds, so a crash just after a commit loses nothing.
"""

import logging
from collections.abc import Callable, Mapping
from functools import partial

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Unavailable
from skerry.core.service_hooks import logging_failure
from skerry.host.machine import file_lock
from skerry.network import dns_zones, driver_values
from skerry.network.service import NetworkService
from skerry.network.tables import PORTS, Described, Port

log = logging.getLogger(__name__)


def after_commit(ctx: Context[NetworkService]) -> None:
    """Put this transaction's changes in force before its request is answered."""
    _once_after_commit(ctx.tx, _synchronise_all_nodes, ctx.service)


def update_names_after_commit(service: NetworkService, tx: Transaction) -> None:
    """Update this node's DNS after the commit. Other nodes follow at their next periodic task."""
    _once_after_commit(tx, update_guest_services, service)


def update_guest_services(service: NetworkService) -> None:
    """Bring this node's DNS and metadata up to date. If that fails, `synchronise` tries again."""
    if service.backend.driver.served_networks():
        with logging_failure("update DNS and metadata"), file_lock(service.lock):
            _update_guest_services(service)


def synchronise(service: NetworkService) -> None:
    if service.backend.blockers:
        return
    with file_lock(service.lock):
        with service.db.read() as tx:
            in_use = PORTS.all(
                tx, PORTS.c.device_owner.not_in(driver_values.OWN_DEVICES), bound=True
            )
            plugs = driver_values.plugs(tx, in_use)
            wanted = list(driver_values.connectors(service, tx))
        service.backend.driver.refresh(plugs)
        failures = service.backend.driver.sync_connectors([connector for _, connector in wanted])
        _report(service, failures, {connector.id: row for row, connector in wanted})
        _update_guest_services(service)


class NetworkSync:
    """The RPC target that another node calls when it has changed the rows."""

    def __init__(self, service: NetworkService) -> None:
        self._service = service

    def synchronise(self) -> None:
        synchronise(self._service)


def _once_after_commit(
    tx: Transaction, function: Callable[[NetworkService], None], service: NetworkService
) -> None:
    if not any(getattr(callback, "func", None) is function for callback in tx.follow_ups):
        tx.follow_ups.append(partial(function, service))


def _update_guest_services(service: NetworkService) -> None:
    served = service.backend.driver.served_networks()
    service.metadata_server.listen_in(served)
    if served:
        with service.db.read() as tx:
            zones = list(dns_zones.zones(service, tx, list(served)))
        service.backend.driver.publish(zones)


def _synchronise_all_nodes(service: NetworkService) -> None:
    for node in service.cluster.peers_up:
        with logging_failure(
            f"tell {node} of a change of the networks, which it will find by itself"
        ):
            service.cluster.reach(node, NetworkSync).synchronise()
    try:
        synchronise(service)
    except DriverError as error:
        log.error("Could not put a change of the networks in force: %s", error)
        raise Unavailable(
            "The change is stored but not yet in force. Skerry keeps trying, and its log says why."
        ) from None


def _report(
    service: NetworkService, failures: Mapping[str, str], rows: Mapping[str, Described]
) -> None:
    """Report each failure once, however often the connector is tried again."""
    for connector_id, reason in failures.items():
        if service.failures.get(connector_id) == reason:
            continue
        if (row := rows.get(connector_id)) is None:
            log.error("Could not remove %s: %s", connector_id, reason)
        elif isinstance(row, Port):  # It is the machine's own attachment, so no tenant is told.
            log.info("This machine cannot attach to network %s: %s", row.network_id, reason)
        else:
            noun = type(row).__name__.lower()
            log.error("Could not set up %s %s: %s", noun, row.id, reason)
            with service.db.write() as tx:
                messages.create(tx, f"network.{noun}.wire", noun, row, reason)
    for connector_id in service.failures.keys() - failures.keys():
        del service.failures[connector_id]
    service.failures.update(failures)
