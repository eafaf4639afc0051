from typing import Annotated

from msgspec import Meta, Struct, field

from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Count, Name, Positive
from skerry.core.table import new_id

SEEDS = (
    Flavor(id="42", name="m1.nano", ram=192, vcpus=1, disk=1),
    Flavor(id="84", name="m1.micro", ram=256, vcpus=1, disk=1),
    Flavor(id="1", name="m1.tiny", ram=512, vcpus=1, disk=5),
    Flavor(id="2", name="m1.small", ram=2048, vcpus=1, disk=20),
    Flavor(id="3", name="m1.medium", ram=4096, vcpus=2, disk=40),
    Flavor(id="4", name="m1.large", ram=8192, vcpus=4, disk=80),
)


class NewFlavor(Struct):
    name: Name
    ram: Positive
    vcpus: Positive
    disk: Count
    id: Annotated[str, Meta(max_length=255, pattern=r"^[\w.-]*\Z")] | int | None = None
    swap: Count = 0
    ephemeral: Count = field(name="OS-FLV-EXT-DATA:ephemeral", default=0)
    is_public: bool = field(name="os-flavor-access:is_public", default=True)


def create(tx: Transaction, new: NewFlavor) -> Flavor:
    if new.swap or new.ephemeral or not new.is_public:
        raise Invalid("This cloud does not support swap, ephemeral disks or private flavors.")
    flavor_id = str(new.id or new_id())
    if FLAVORS.first(tx, (FLAVORS.c.id == flavor_id) | (FLAVORS.c.name == new.name)):
        raise Conflict(f"A flavor with the name '{new.name}' or the id {flavor_id} already exists.")
    flavor = Flavor(id=flavor_id, name=new.name, ram=new.ram, vcpus=new.vcpus, disk=new.disk)
    return FLAVORS.insert(tx, flavor)
