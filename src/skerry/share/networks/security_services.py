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
    network, security_service = (
        ctx.owned(NETWORKS, network_id),
        ctx.owned(SECURITY_SERVICES, service_id),
    )
    if security_service.project_id != ctx.caller.project_id:
        # Besides one of the administrator's own project, only the network owner's will do.
        with ctx.as_owner(network) as owner:
            owner.owned(SECURITY_SERVICES, service_id)
    require_no_servers(ctx, network, "its name and description")
    attached = network.security_service_ids
    if SECURITY_SERVICES.first(
        ctx.tx, SECURITY_SERVICES.c.id.in_(attached), type=security_service.type
    ):
        raise Conflict(
            f"Share network {network.id} already has a {security_service.type} security service."
        )
    return NETWORKS.update(ctx.tx, network, security_service_ids=[*attached, security_service.id])


def detach_security_service(
    ctx: Context[ShareService], network_id: str, service_id: str
) -> ShareNetwork:
    network, security_service = (
        ctx.owned(NETWORKS, network_id),
        ctx.owned(SECURITY_SERVICES, service_id),
    )
    require_no_servers(ctx, network, "its name and description")
    if security_service.id not in network.security_service_ids:
        raise Invalid(
            f"Share network {network.id} does not have security service {security_service.id}."
        )
    kept = [each for each in network.security_service_ids if each != security_service.id]
    return NETWORKS.update(ctx.tx, network, security_service_ids=kept)


def replace_security_service(
    ctx: Context[ShareService], network_id: str, old_id: str, new_id: str
) -> ShareNetwork:
    detach_security_service(ctx, network_id, old_id)
    if SECURITY_SERVICES.get(ctx.tx, old_id).type != ctx.owned(SECURITY_SERVICES, new_id).type:
        raise Invalid("A security service can be replaced only by one of the same type.")
    return attach_security_service(ctx, network_id, new_id)
