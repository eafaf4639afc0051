"""The routes of security services."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.listing import Listing, Page
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.share.api_common import ShareCall
from skerry.share.security_services.records import (
    NewSecurityService,
    SecurityServiceChanges,
    create_security_service,
    delete_security_service,
    network_ids_by_service,
    update_security_service,
)
from skerry.share.security_services.views import security_service_summary, security_service_view
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SecurityService

routes = Routes("/v2")

_SERVICE = "/security-services/{service_id}"
_OTHER_PARAMETERS = ("status", "all_tenants", "limit", "offset", "marker", "sort_key", "sort_dir")
_LISTING = Listing(
    SECURITY_SERVICES,
    [
        *("name", "description", "type", "project_id"),
        *("dns_ip", "server", "domain", "ou", "default_ad_site", "user"),
    ],
    filters={"status": lambda text: sa.literal(text.lower() == "new")},
)


@routes.get("/security-services", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "security_services", list(map(security_service_summary, page.rows)))


@routes.get("/security-services/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    networks = network_ids_by_service(call.tx, [each.id for each in page.rows])
    views = [
        security_service_view(call, each) | {"share_networks": networks.get(each.id, [])}
        for each in page.rows
    ]
    return page.reply(call, "security_services", views)


@routes.post("/security-services", allow=MEMBER, envelope="security_service")
def create(call: ShareCall, body: NewSecurityService) -> Json:
    return {"security_service": security_service_view(call, create_security_service(call, body))}


@routes.get(_SERVICE, allow=READER)
def show(call: ShareCall, service_id: str) -> Json:
    return {
        "security_service": security_service_view(call, call.owned(SECURITY_SERVICES, service_id))
    }


@routes.put(_SERVICE, allow=MEMBER, envelope="security_service")
def update(call: ShareCall, service_id: str, body: SecurityServiceChanges) -> Json:
    return {
        "security_service": security_service_view(
            call, update_security_service(call, service_id, body)
        )
    }


@routes.delete(_SERVICE, allow=MEMBER, status=202)
def delete(call: ShareCall, service_id: str) -> None:
    delete_security_service(call, service_id)


def _page(call: ShareCall) -> Page[SecurityService]:
    if network_id := call.query.text("share_network_id"):
        attached = call.owned(NETWORKS, network_id).security_service_ids
        return _LISTING.page(call, SECURITY_SERVICES.c.id.in_(attached))
    # As in Manila, an administrator's filter on a key that security services lack matches none.
    known = {*SecurityService.__struct_fields__, *_OTHER_PARAMETERS}
    is_known = sa.literal(not call.caller.is_admin or call.query.whole().keys() <= known)
    return _LISTING.page(call, call.scope(SECURITY_SERVICES), is_known)
