"""Creating, changing and deleting flavors, and those that a new cloud starts with."""

from typing import Annotated

from msgspec import Meta, field

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Count, Flag, Name, Positive, boolean
from skerry.core.table import new_id
from skerry.http.microversions import versioned

DEFAULT_FLAVORS = (
    Flavor(id="42", name="m1.nano", ram=192, vcpus=1, disk=1),
    Flavor(id="84", name="m1.micro", ram=256, vcpus=1, disk=1),
    Flavor(id="1", name="m1.tiny", ram=512, vcpus=1, disk=5),
    Flavor(id="2", name="m1.small", ram=2048, vcpus=1, disk=20),
    Flavor(id="3", name="m1.medium", ram=4096, vcpus=2, disk=40),
    Flavor(id="4", name="m1.large", ram=8192, vcpus=4, disk=80),
)


Description = Annotated[str, Meta(max_length=65535)] | None
_Factor = Annotated[float, Meta(gt=0, le=1e38)]


class FlavorChanges(Body):
    description: Description


class NewFlavor(Body):
    name: Name
    ram: Positive
    vcpus: Positive
    disk: Count
    id: Annotated[str, Meta(max_length=255, pattern=r"^(?!detail\Z)[\w.-]*\Z")] | int | None = None
    swap: Count = 0
    ephemeral: Count = field(name="OS-FLV-EXT-DATA:ephemeral", default=0)
    rxtx_factor: Annotated[_Factor, versioned(until=mv.FLAVOR_NAME_FILTER)] = 1.0
    is_public: Flag = field(name="os-flavor-access:is_public", default=True)
    description: Annotated[Description, versioned(since=mv.FLAVOR_DESCRIPTION)] = None


def create_flavor(tx: Transaction, new: NewFlavor) -> Flavor:
    flavor_id = new_id() if new.id in (None, "") else str(new.id)
    if FLAVORS.first(tx, (FLAVORS.c.id == flavor_id) | (FLAVORS.c.name == new.name)):
        raise Conflict(f"A flavor with the name '{new.name}' or the id {flavor_id} already exists.")
    if new.name != new.name.strip():
        raise Invalid("A flavor's name cannot begin or end with a space.")
    flavor = Flavor(
        id=flavor_id,
        name=new.name,
        description=new.description,
        ram=new.ram,
        vcpus=new.vcpus,
        disk=new.disk,
        ephemeral=new.ephemeral,
        swap=new.swap,
        rxtx_factor=str(new.rxtx_factor),
        is_public=boolean(new.is_public, "os-flavor-access:is_public"),
    )
    return FLAVORS.insert(tx, flavor)


def update_flavor(tx: Transaction, flavor_id: str, changes: FlavorChanges) -> Flavor:
    return FLAVORS.update(tx, FLAVORS.get(tx, flavor_id), description=changes.description)


def delete_flavor(tx: Transaction, flavor_id: str) -> None:
    FLAVORS.delete(tx, FLAVORS.get(tx, flavor_id))
