from skerry.core import quota
from skerry.core.counters import Charges
from skerry.core.lifecycle import Lifecycle
from skerry.core.table import Record, Table
from skerry.storage.stored import Stored, pool_charge
from skerry.storage.types import TypeCatalog


class Volume(Stored, frozen=True, kw_only=True):
    asked_zone: str | None
    image_id: str | None
    image_metadata: dict[str, str]
    bootable: bool = False
    failed_pools: list[str] = []


class Attachment(Record, frozen=True, kw_only=True):
    volume_id: str
    server_id: str
    device: str  # "/dev/vda".
    delete_on_termination: bool


def _charges(volume: Volume) -> Charges:
    amounts = {"volumes": 1, "gigabytes": volume.size}
    return quota.charge("volume", volume.project_id, amounts) | pool_charge("volume", volume)


VOLUME_TYPES = TypeCatalog("volume_types", "volume type")
VOLUMES = Table(
    "volumes",
    Volume,
    "volume",
    indexes=["project_id created_at id", "project_id name", "operation_id"],
    references={"type_id": "volume_types"},
    charges=_charges,
)
ATTACHMENTS = Table(
    "volume_attachments",
    Attachment,
    "attachment",
    indexes=["server_id"],
    references={"volume_id": "volumes"},
)
LIFECYCLE = Lifecycle(
    VOLUMES,
    {
        "creating": "available error",
        "available": "reserved deleting",
        "reserved": "in-use available",
        "in-use": "available",
        "deleting": "error_deleting",
        "error": "deleting",
        "error_deleting": "deleting",
    },
)
