"""QoS types as JSON."""

from skerry.core.fields import Json
from skerry.share.api_common import timestamps
from skerry.storage.types import StorageType


def qos_type_view(qos_type: StorageType) -> Json:
    return {
        "id": qos_type.id,
        "name": qos_type.name,
        "description": qos_type.description,
        "specs": qos_type.extra_specs,
        **timestamps(qos_type),
    }
