"""Creating, changing and deleting security services."""

from collections import defaultdict
from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import UNSET, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid
from skerry.core.fields import Text, given
from skerry.core.json_columns import has_any_item, has_item
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.networks.lookup import require_no_servers
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SERVERS, SecurityService, ShareNetwork

_ONLY_BY_REPLACING = (
    "only the name and the description of its security services can change. For the rest, create "
    "another security service, and have the share network replace this one with it"
)


class SecurityServiceChanges(Struct, kw_only=True):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    dns_ip: Text | UnsetType | None = UNSET
    server: Text | UnsetType | None = UNSET
    domain: Text | UnsetType | None = UNSET
    ou: Text | UnsetType | None = UNSET  # Manila takes it at every version, but shows it later.
    default_ad_site: Annotated[Text | UnsetType | None, versioned(since=mv.DEFAULT_AD_SITE)] = UNSET
    user: Text | UnsetType | None = UNSET
    password: Text | UnsetType | None = UNSET


class NewSecurityService(SecurityServiceChanges, kw_only=True):
    type: Literal["active_directory", "kerberos", "ldap"]


def create_security_service(ctx: Context[ShareService], new: NewSecurityService) -> SecurityService:
    blank = SecurityService(project_id=ctx.caller.project_id, type=new.type)
    _require_site_usable(created := structs.replace(blank, **given(new)))
    return SECURITY_SERVICES.insert(ctx.tx, created)


def update_security_service(
    ctx: Context[ShareService], service_id: str, body: SecurityServiceChanges
) -> SecurityService:
    security_service, changes = ctx.owned(SECURITY_SERVICES, service_id), given(body)
    if changes.keys() - {"name", "description"}:
        for network in networks_using(ctx, security_service):
            require_no_servers(ctx, network, _ONLY_BY_REPLACING)
        _require_no_change_under_way(ctx, security_service)
    _require_site_usable(structs.replace(security_service, **changes))
    return SECURITY_SERVICES.update(ctx.tx, security_service, **changes)


def delete_security_service(ctx: Context[ShareService], service_id: str) -> None:
    security_service = ctx.owned(SECURITY_SERVICES, service_id)
    if attached := networks_using(ctx, security_service):
        raise Forbidden(
            f"Security service {security_service.id} is in use by share network {attached[0].id}."
        )
    _require_no_change_under_way(ctx, security_service)
    SECURITY_SERVICES.delete(ctx.tx, security_service)


def networks_using(
    ctx: Context[ShareService], security_service: SecurityService
) -> list[ShareNetwork]:
    return NETWORKS.all(ctx.tx, has_item(NETWORKS.c.security_service_ids, security_service.id))


def network_ids_by_service(tx: Transaction, service_ids: Collection[str]) -> dict[str, list[str]]:
    """Return the share networks that use each security service, in one query."""
    found = defaultdict(list)
    for network in NETWORKS.all(tx, has_any_item(NETWORKS.c.security_service_ids, service_ids)):
        for service_id in network.security_service_ids:
            found[service_id].append(network.id)
    return found


def _require_site_usable(service: SecurityService) -> None:
    if service.default_ad_site and service.type != "active_directory":
        raise Invalid("Only an active_directory security service can have a 'default_ad_site'.")
    if service.default_ad_site and service.server:
        raise Invalid("Name the domain controllers by 'server' or by 'default_ad_site', not both.")


def _require_no_change_under_way(ctx: Context[ShareService], service: SecurityService) -> None:
    """Keep a service that a network no longer has, while its servers may still need it."""
    for server in SERVERS.all(ctx.tx, status="network_change"):
        network = NETWORKS.get(ctx.tx, str(server.share_network_id))
        if service.id in (network.added_service_id, network.replaced_service_id):
            raise Forbidden(
                f"Security service {service.id} is in use until share network {network.id} has "
                "finished its change."
            )
