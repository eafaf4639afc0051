import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.listing import Listing, Page
from skerry.http.routes import MEMBER, READER, Routes
from skerry.share import microversions as mv
from skerry.share import security_services
from skerry.share.api.common import ShareCall, require_version, times
from skerry.share.security_services import NewSecurityService, SecurityServiceChanges
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SecurityService

routes = Routes("/v2")

_ONE = "/security-services/{service_id}"
_NOT_FIELDS = ("status", "all_tenants", "limit", "offset", "marker", "sort_key", "sort_dir")
_LISTING = Listing(
    SECURITY_SERVICES,
    ["name", "description", "type", "dns_ip", "server", "domain", "ou", "user", "project_id"],
    filters={"status": lambda text: sa.literal(text.lower() == "new")},
)


@routes.get("/security-services", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "security_services", list(map(_summary, page.rows)))


@routes.get("/security-services/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    views = [
        _view(call, each) | {"share_networks": [n.id for n in security_services.users(call, each)]}
        for each in page.rows
    ]
    return page.reply(call, "security_services", views)


@routes.post("/security-services", allow=MEMBER, envelope="security_service")
def create(call: ShareCall, body: NewSecurityService) -> Json:
    require_version(call, mv.V2_44, ou=body.ou)
    return {"security_service": _view(call, security_services.create(call, body))}


@routes.get(_ONE, allow=READER)
def show(call: ShareCall, service_id: str) -> Json:
    return {"security_service": _view(call, call.owned(SECURITY_SERVICES, service_id))}


@routes.put(_ONE, allow=MEMBER, envelope="security_service")
def update(call: ShareCall, service_id: str, body: SecurityServiceChanges) -> Json:
    return {"security_service": _view(call, security_services.update(call, service_id, body))}


@routes.delete(_ONE, allow=MEMBER, status=202)
def delete(call: ShareCall, service_id: str) -> None:
    security_services.delete(call, service_id)


def _page(call: ShareCall) -> Page[SecurityService]:
    if network_id := call.query.text("share_network_id"):
        attached = call.owned(NETWORKS, network_id).security_service_ids
        return _LISTING.page(call, SECURITY_SERVICES.c.id.in_(attached))
    # As in Manila, an administrator's filter on a key that they do not have matches none.
    known = {*SecurityService.__struct_fields__, *_NOT_FIELDS}
    is_known = sa.literal(not call.caller.is_admin or call.query.values.keys() <= known)
    return _LISTING.page(call, call.scope(SECURITY_SERVICES), is_known)


def _summary(service: SecurityService) -> Json:
    return {"id": service.id, "name": service.name, "type": service.type, "status": "new"}


def _view(call: ShareCall, service: SecurityService) -> Json:
    return _summary(service) | {
        "description": service.description,
        "project_id": service.project_id,
        "dns_ip": service.dns_ip,
        "server": service.server,
        "domain": service.domain,
        "user": service.user,
        "password": call.secret(service.password) if call.caller.may_access(service) else None,
        **times(service),
        **call.versioned(since=mv.V2_44, ou=service.ou),
    }
