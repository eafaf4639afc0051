"""Creating, changing and deleting security services."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.errors import Forbidden
from skerry.core.fields import Text, given
from skerry.core.json_columns import has_item
from skerry.share.networks.lookup import require_no_servers
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SecurityService, ShareNetwork


class SecurityServiceChanges(Struct, kw_only=True):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    dns_ip: Text | UnsetType | None = UNSET
    server: Text | UnsetType | None = UNSET
    domain: Text | UnsetType | None = UNSET
    ou: Text | UnsetType | None = UNSET  # Manila takes it at every version, but shows it later.
    user: Text | UnsetType | None = UNSET
    password: Text | UnsetType | None = UNSET


class NewSecurityService(SecurityServiceChanges, kw_only=True):
    type: Literal["active_directory", "kerberos", "ldap"]


def create_security_service(ctx: Context[ShareService], new: NewSecurityService) -> SecurityService:
    blank = SecurityService(project_id=ctx.caller.project_id, type=new.type)
    return SECURITY_SERVICES.insert(ctx.tx, structs.replace(blank, **given(new)))


def update_security_service(
    ctx: Context[ShareService], service_id: str, body: SecurityServiceChanges
) -> SecurityService:
    security_service, changes = ctx.owned(SECURITY_SERVICES, service_id), given(body)
    if changes.keys() - {"name", "description"}:
        for network in networks_using(ctx, security_service):
            require_no_servers(ctx, network, "a security service's name and description")
    return SECURITY_SERVICES.update(ctx.tx, security_service, **changes)


def delete_security_service(ctx: Context[ShareService], service_id: str) -> None:
    security_service = ctx.owned(SECURITY_SERVICES, service_id)
    if attached := networks_using(ctx, security_service):
        raise Forbidden(
            f"Security service {security_service.id} is in use by share network {attached[0].id}."
        )
    SECURITY_SERVICES.delete(ctx.tx, security_service)


def networks_using(
    ctx: Context[ShareService], security_service: SecurityService
) -> list[ShareNetwork]:
    return NETWORKS.all(ctx.tx, has_item(NETWORKS.c.security_service_ids, security_service.id))
