"""Security services. Their addresses and passwords are kept for drivers, and never used here."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, Invalid
from skerry.core.fields import Text, given
from skerry.core.json_columns import has_item
from skerry.share import networks
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SecurityService, ShareNetwork


class SecurityServiceChanges(Struct, kw_only=True):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    dns_ip: Text | UnsetType | None = UNSET
    server: Text | UnsetType | None = UNSET
    domain: Text | UnsetType | None = UNSET
    ou: Text | UnsetType | None = UNSET
    user: Text | UnsetType | None = UNSET
    password: Text | UnsetType | None = UNSET


class NewSecurityService(SecurityServiceChanges, kw_only=True):
    type: Literal["active_directory", "kerberos", "ldap"]


def create(ctx: Context[ShareService], new: NewSecurityService) -> SecurityService:
    blank = SecurityService(project_id=ctx.caller.project_id, type=new.type)
    return SECURITY_SERVICES.insert(ctx.tx, structs.replace(blank, **given(new)))


def update(
    ctx: Context[ShareService], service_id: str, body: SecurityServiceChanges
) -> SecurityService:
    found, changes = ctx.owned(SECURITY_SERVICES, service_id), given(body)
    if changes.keys() - {"name", "description"}:
        for network in users(ctx, found):
            networks.require_no_servers(ctx, network, "a security service's name and description")
    return SECURITY_SERVICES.update(ctx.tx, found, **changes)


def delete(ctx: Context[ShareService], service_id: str) -> None:
    found = ctx.owned(SECURITY_SERVICES, service_id)
    if attached := users(ctx, found):
        raise Forbidden(f"Security service {found.id} is in use by share network {attached[0].id}.")
    SECURITY_SERVICES.delete(ctx.tx, found)


def attach(ctx: Context[ShareService], network_id: str, service_id: str) -> ShareNetwork:
    network, found = ctx.owned(NETWORKS, network_id), ctx.owned(SECURITY_SERVICES, service_id)
    if found.project_id != ctx.caller.project_id:  # An administrator may lend one of their own.
        with ctx.as_owner(network) as owner:
            owner.owned(SECURITY_SERVICES, service_id)
    networks.require_no_servers(ctx, network, "its name and description")
    attached = network.security_service_ids
    if SECURITY_SERVICES.first(ctx.tx, SECURITY_SERVICES.c.id.in_(attached), type=found.type):
        raise Conflict(f"Share network {network.id} already has a {found.type} security service.")
    return NETWORKS.update(ctx.tx, network, security_service_ids=[*attached, found.id])


def detach(ctx: Context[ShareService], network_id: str, service_id: str) -> ShareNetwork:
    network, found = ctx.owned(NETWORKS, network_id), ctx.owned(SECURITY_SERVICES, service_id)
    networks.require_no_servers(ctx, network, "its name and description")
    if found.id not in network.security_service_ids:
        raise Invalid(f"Share network {network.id} does not have security service {found.id}.")
    kept = [each for each in network.security_service_ids if each != found.id]
    return NETWORKS.update(ctx.tx, network, security_service_ids=kept)


def replace(ctx: Context[ShareService], network_id: str, old_id: str, new_id: str) -> ShareNetwork:
    detach(ctx, network_id, old_id)
    if SECURITY_SERVICES.get(ctx.tx, old_id).type != ctx.owned(SECURITY_SERVICES, new_id).type:
        raise Invalid("A security service can be replaced only by one of the same type.")
    return attach(ctx, network_id, new_id)


def users(ctx: Context[ShareService], found: SecurityService) -> list[ShareNetwork]:
    return NETWORKS.all(ctx.tx, has_item(NETWORKS.c.security_service_ids, found.id))
