"""Adding a security service to a share network, removing it, and replacing it.

As in Manila, a network that has share servers takes a change only after a check of that very change
has passed, and never gives a service up.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.errors import Conflict, DriverError, Invalid, as_invalid
from skerry.core.fields import Flag
from skerry.share.driver_values import driver_server
from skerry.share.drivers import joining
from skerry.share.networks.lookup import get_usable_network, require_no_servers, supports_updates
from skerry.share.servers.security_services import driver_service, start_change
from skerry.share.service import ShareService
from skerry.share.tables import (
    NETWORKS,
    SECURITY_SERVICES,
    SERVERS,
    SecurityService,
    ShareNetwork,
    ShareServer,
)

_CHECKS_KEPT = 8


class SecurityServiceChoice(Struct):
    security_service_id: str


class SecurityServiceReplacement(Struct):
    current_service_id: str
    new_service_id: str


class ChoiceCheck(SecurityServiceChoice):
    reset_operation: Flag = False


class ReplacementCheck(SecurityServiceReplacement):
    reset_operation: Flag = False


class Change(NamedTuple):
    """A request to add a service, or to replace one, that the rows allow."""

    network: ShareNetwork
    old: SecurityService | None
    new: SecurityService
    servers: Sequence[ShareServer]

    @property
    def key(self) -> str:
        """What a check's result is kept under. An edit of the new service outdates it."""
        return f"{self.old and self.old.id} {self.new.id} {self.new.updated_at.isoformat()}"

    @property
    def checked(self) -> dict[str, bool] | None:
        """The result of the last check by back end, unless that has missed a server."""
        results = dict(self.network.security_service_checks).get(self.key, {})
        if any(server.id not in results for server in self.servers):
            return None
        failed = {server.backend for server in self.servers if not results[server.id]}
        return {server.backend: server.backend not in failed for server in self.servers}


def plan_addition(ctx: Context[ShareService], network_id: str, service_id: str) -> Change:
    network = get_usable_network(ctx, network_id)
    new = _get_attachable(ctx, network, service_id)
    attached = SECURITY_SERVICES.c.id.in_(network.security_service_ids)
    if SECURITY_SERVICES.first(ctx.tx, attached, type=new.type):
        raise Conflict(f"Share network {network.id} already has a {new.type} security service.")
    return Change(network, None, new, _changeable_servers(ctx, network))


def plan_replacement(
    ctx: Context[ShareService], network_id: str, request: SecurityServiceReplacement
) -> Change:
    network = get_usable_network(ctx, network_id)
    with as_invalid():
        old = ctx.owned(SECURITY_SERVICES, request.current_service_id)
        new = _get_attachable(ctx, network, request.new_service_id)
    if old.id not in network.security_service_ids:
        raise Conflict(f"Share network {network.id} does not have security service {old.id}.")
    if old.type != new.type:
        raise Conflict("A security service can be replaced only by one of the same type.")
    return Change(network, old, new, _changeable_servers(ctx, network))


def check_change(ctx: Context[ShareService], change: Change, *, afresh: bool) -> dict[str, bool]:
    """Have each server try the new service, and return whether each back end can take it.

    A user message gives each reason why not. The result is kept, since clients ask repeatedly.
    """
    if (known := change.checked) is not None and not (afresh and change.servers):
        return known
    reasons = ctx.outside(partial(_try_on, ctx.service, change.servers, driver_service(change.new)))
    for reason in dict.fromkeys(filter(None, reasons.values())):
        action = "share.network.check_security_service"
        messages.create(ctx.tx, action, NETWORKS.noun, change.network, reason)
    results = {each.id: reasons.get(each.id, "") is None for each in change.servers}
    others = [each for each in change.network.security_service_checks if each[0] != change.key]
    checks = [*others, (change.key, results)][-_CHECKS_KEPT:]
    network = NETWORKS.update(ctx.tx, change.network, security_service_checks=checks)
    return change._replace(network=network).checked or {}


def apply_change(ctx: Context[ShareService], change: Change) -> ShareNetwork:
    network, old_id = change.network, change.old and change.old.id
    if (checked := change.checked) is None:
        action = "update" if change.old else "add"
        raise Invalid(
            f"Share network {network.id} has share servers, so this change needs a check first: "
            f"{action}_security_service_check, or `--check-only` in the openstack command."
        )
    if not all(checked.values()):
        raise Invalid(
            f"A share server of share network {network.id} failed the check of this change. A user "
            "message says why. Once that is mended, check again with 'reset_operation'."
        )
    kept = [each for each in network.security_service_ids if each != old_id]
    network = NETWORKS.update(
        ctx.tx,
        network,
        security_service_ids=[*kept, change.new.id],
        added_service_id=change.new.id,
        replaced_service_id=old_id,
        security_service_checks=[],
    )
    start_change(ctx.service, ctx.tx, network)
    return network


def detach_security_service(
    ctx: Context[ShareService], network_id: str, service_id: str
) -> ShareNetwork:
    network = ctx.owned(NETWORKS, network_id)
    service = ctx.owned(SECURITY_SERVICES, service_id)
    require_no_servers(ctx, network, "a security service cannot be removed from it")
    if service.id not in network.security_service_ids:
        raise Invalid(f"Share network {network.id} does not have security service {service.id}.")
    kept = [each for each in network.security_service_ids if each != service.id]
    return NETWORKS.update(ctx.tx, network, security_service_ids=kept)


def _get_attachable(
    ctx: Context[ShareService], network: ShareNetwork, service_id: str
) -> SecurityService:
    service = ctx.owned(SECURITY_SERVICES, service_id)
    if service.project_id != ctx.caller.project_id:
        # An administrator may add one of their own project's, or else one of the network owner's.
        with ctx.as_owner(network) as owner:
            owner.owned(SECURITY_SERVICES, service_id)
    return service


def _changeable_servers(ctx: Context[ShareService], network: ShareNetwork) -> list[ShareServer]:
    """Return the servers that would follow a change. Refuse unless they are at rest.

    One that could not be built does not count, so that its tenant can mend a wrong password.
    """
    found = SERVERS.all(ctx.tx, share_network_id=network.id)
    servers = [each for each in found if each.is_built or each.is_copy or each.operation_id]
    if not supports_updates(ctx.service, servers):
        raise Invalid(
            f"The security services of share network {network.id} cannot change while it has share "
            "servers, because their driver does not support that."
        )
    for server in servers:
        if server.status != "active":
            raise Invalid(
                f"The security services of share network {network.id} cannot change while its "
                f"share server {server.id} is {server.status}. It must be active."
            )
        ctx.service.backend(server.backend).usable()
    return servers


def _try_on(
    service: ShareService, servers: Sequence[ShareServer], wanted: joining.SecurityService
) -> dict[str, str | None]:
    """Return why each server cannot use a security service, or None if it can, by its id."""
    reasons: dict[str, str | None] = dict.fromkeys(server.id for server in servers)
    for server in servers:
        try:
            driver = service.backend(server.backend).joining()
            driver.check_security_service(driver_server(server), wanted)
        except DriverError as error:
            reasons[server.id] = str(error)
    return reasons
