"""How groups are shown."""

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, brief_view, self_link
from skerry.identity.tables import Group


def group_view(call: IdentityCall, record: Group) -> Json:
    fields = {"description": record.description, "domain_id": record.domain_id}
    return brief_view(record) | fields | self_link(call, f"groups/{record.id}")
