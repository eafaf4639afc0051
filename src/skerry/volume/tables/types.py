"""The rows of volume types, encryption types, group types, QoS specs and default types."""

from skerry.core.table import Owned, Record, Table
from skerry.storage.types import TypeCatalog
from skerry.volume.extra_specs import validate_extra_specs


class QosSpecs(Record, frozen=True, kw_only=True):
    name: str
    consumer: str
    specs: dict[str, str]
    type_ids: list[str] = []


class EncryptionType(Record, frozen=True, kw_only=True):
    """How a volume type's volumes are encrypted, in Cinder's words."""

    type_id: str
    provider: str
    control_location: str
    cipher: str | None
    key_size: int | None


class DefaultType(Owned, frozen=True, kw_only=True):
    type_id: str


VOLUME_TYPES = TypeCatalog("volume_types", "volume type", validate_extra_specs)
GROUP_TYPES = TypeCatalog("volume_group_types", "group type")
QOS_SPECS = Table("volume_qos_specs", QosSpecs, "QoS specs", unique=["name"], cached=True)
ENCRYPTION_TYPES = Table(
    "volume_encryption_types",
    EncryptionType,
    "encryption type",
    unique=["type_id"],
    references={"type_id": "volume_types"},
)
DEFAULT_TYPES = Table(
    "volume_default_types",
    DefaultType,
    "default type",
    unique=["project_id"],
    references={"type_id": "volume_types"},
)
