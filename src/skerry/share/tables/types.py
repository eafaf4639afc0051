"""Share types, share group types and QoS types."""

from skerry.core.table import Record, Table
from skerry.share.extra_specs import validate_extra_specs, validate_qos_specs
from skerry.storage.types import TypeCatalog


class GroupTypeMember(Record, frozen=True, kw_only=True):
    """A share type that the groups of one group type may use."""

    group_type_id: str
    share_type_id: str


SHARE_TYPES = TypeCatalog("share_types", "share type", validate_extra_specs)
GROUP_TYPES = TypeCatalog("share_group_types", "share group type")
QOS_TYPES = TypeCatalog("share_qos_types", "QoS type", validate_qos_specs)
GROUP_TYPE_MEMBERS = Table(
    "share_group_type_members",
    GroupTypeMember,
    "share type of a group type",
    references={"group_type_id": "share_group_types", "share_type_id": "share_types"},
)
