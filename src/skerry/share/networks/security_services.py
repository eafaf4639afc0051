"""Adding a security service to a share network, removing it, and replacing it."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.share.networks.lookup import require_no_servers
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, ShareNetwork


class SecurityServiceChoice(Struct):
    security_service_id: str


class SecurityServiceReplacement(Struct):
    current_service_id: str
    new_service_id: str


def attach_security_service(
    ctx: Context[ShareService], network_id: str, service_id: str
) -> ShareNetwork:
    network = ctx.owned(NETWORKS, network_id)
    service = ctx.owned(SECURITY_SERVICES, service_id)
    if service.project_id != ctx.caller.project_id:
        # An administrator may add one of their own project's, or else one of the network owner's.
        with ctx.as_owner(network) as owner:
            owner.owned(SECURITY_SERVICES, service_id)
    require_no_servers(ctx, network, "its name and description")
    attached = network.security_service_ids
    if SECURITY_SERVICES.first(ctx.tx, SECURITY_SERVICES.c.id.in_(attached), type=service.type):
        raise Conflict(f"Share network {network.id} already has a {service.type} security service.")
    return NETWORKS.update(ctx.tx, network, security_service_ids=[*attached, service.id])


def detach_security_service(
    ctx: Context[ShareService], network_id: str, service_id: str
) -> ShareNetwork:
    network = ctx.owned(NETWORKS, network_id)
    service = ctx.owned(SECURITY_SERVICES, service_id)
    require_no_servers(ctx, network, "its name and description")
    if service.id not in network.security_service_ids:
        raise Invalid(f"Share network {network.id} does not have security service {service.id}.")
    kept = [each for each in network.security_service_ids if each != service.id]
    return NETWORKS.update(ctx.tx, network, security_service_ids=kept)


def replace_security_service(
    ctx: Context[ShareService], network_id: str, old_id: str, new_id: str
) -> ShareNetwork:
    detach_security_service(ctx, network_id, old_id)
    if SECURITY_SERVICES.get(ctx.tx, old_id).type != ctx.owned(SECURITY_SERVICES, new_id).type:
        raise Invalid("A security service can be replaced only by one of the same type.")
    return attach_security_service(ctx, network_id, new_id)
