from datetime import datetime

from skerry.core import quota
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.json_columns import has_item
from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Record, Table
from skerry.storage.stored import Stored, pool_charge
from skerry.storage.types import TypeCatalog


class Volume(Stored, frozen=True, kw_only=True):
    asked_zone: str | None
    image_id: str | None
    image_metadata: dict[str, str]
    bootable: bool = False
    multiattach: bool = False
    read_only: bool = False
    failed_pools: list[str] = []


class Attachment(Resource, frozen=True, kw_only=True):
    project_id: str = ""  # The volume's, from when it is reserved.
    status: str = "reserved"  # Or "attaching", "attached", "detaching".
    volume_id: str
    server_id: str | None
    device: str | None  # "/dev/vda".
    tag: str | None = None
    delete_on_termination: bool = False
    read_only: bool = False
    attached_at: datetime | None = None
    external: bool = False  # Made through the volume API, so no guest of this cloud has it.


class QosSpecs(Record, frozen=True, kw_only=True):
    name: str
    consumer: str
    specs: dict[str, str]
    type_ids: list[str] = []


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
QOS_SPECS = Table("volume_qos_specs", QosSpecs, "QoS specs", unique=["name"])

AT_REST = ("available", "reserved", "attaching", "in-use", "detaching")
LIFECYCLE = Lifecycle(
    VOLUMES,
    {
        "creating": "available error",
        **dict.fromkeys(AT_REST, ""),
        "available": "deleting",
        "deleting": "error_deleting",
        "error": "deleting",
        "error_deleting": "deleting",
    },
)


def resting_status(tx: Transaction, volume: Volume) -> str:
    """Return the status that a volume's attachments give it."""
    held = {each.status for each in ATTACHMENTS.all(tx, volume_id=volume.id)}
    if "attached" in held:
        return "in-use"
    return next((s for s in ("detaching", "attaching", "reserved") if s in held), "available")


def qos_of(tx: Transaction, type_id: str) -> QosSpecs | None:
    return QOS_SPECS.first(tx, has_item(QOS_SPECS.c.type_ids, type_id))
