"""Security services as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.tables import SecurityService


def security_service_summary(service: SecurityService) -> Json:
    return {"id": service.id, "name": service.name, "type": service.type, "status": "new"}


def security_service_view(call: ShareCall, service: SecurityService) -> Json:
    return security_service_summary(service) | {
        "description": service.description,
        "project_id": service.project_id,
        "dns_ip": service.dns_ip,
        "server": service.server,
        "domain": service.domain,
        "user": service.user,
        "password": call.secret(service.password) if call.caller.may_access(service) else None,
        **timestamps(service),
        **call.versioned(since=mv.SECURITY_SERVICE_OU, ou=service.ou),
        **call.versioned(since=mv.DEFAULT_AD_SITE, default_ad_site=service.default_ad_site),
    }
