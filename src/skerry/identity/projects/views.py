"""How projects and domains are shown."""

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, named_view
from skerry.identity.tables import Project


def domain_view(call: IdentityCall, record: Project) -> Json:
    return named_view(call, "domains", record) | {"enabled": record.enabled, "tags": record.tags}


def project_view(call: IdentityCall, record: Project) -> Json:
    return named_view(call, "projects", record) | {
        "domain_id": record.domain_id,
        "parent_id": record.parent_id,
        "enabled": record.enabled,
        "is_domain": record.is_domain,
        "tags": record.tags,
    }
