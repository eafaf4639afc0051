from typing import Annotated

import sqlalchemy as sa
from msgspec import Meta, Struct, field

from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, as_invalid
from skerry.core.fields import Count, Flag, Name, Positive, Text, boolean
from skerry.core.json_columns import has_item
from skerry.core.table import Condition, new_id

SEEDS = (
    Flavor(id="42", name="m1.nano", ram=192, vcpus=1, disk=1),
    Flavor(id="84", name="m1.micro", ram=256, vcpus=1, disk=1),
    Flavor(id="1", name="m1.tiny", ram=512, vcpus=1, disk=5),
    Flavor(id="2", name="m1.small", ram=2048, vcpus=1, disk=20),
    Flavor(id="3", name="m1.medium", ram=4096, vcpus=2, disk=40),
    Flavor(id="4", name="m1.large", ram=8192, vcpus=4, disk=80),
)

Reference = str | int  # An id, or a URL that ends in one.
SpecKey = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_:. -]{1,255}\Z")]
ExtraSpecs = dict[SpecKey, Text | int | float]


class NewFlavor(Struct):
    name: Name
    ram: Positive
    vcpus: Positive
    disk: Count
    id: Annotated[str, Meta(max_length=255, pattern=r"^(?!detail\Z)[\w.-]*\Z")] | int | None = None
    swap: Count = 0
    ephemeral: Count = field(name="OS-FLV-EXT-DATA:ephemeral", default=0)
    rxtx_factor: Annotated[float, Meta(gt=0, le=1e38)] = 1.0
    is_public: Flag = field(name="os-flavor-access:is_public", default=True)


def id_in(reference: Reference) -> str:
    """Nova takes a flavor's or an image's URL in place of its id."""
    return str(reference).rpartition("/")[2]


def granted(caller: Caller) -> Condition:
    return FLAVORS.c.is_public | has_item(FLAVORS.c.project_ids, caller.project_id)


def get(tx: Transaction, caller: Caller, flavor_id: str) -> Flavor:
    visible = sa.true() if caller.is_admin else granted(caller)
    if (flavor := FLAVORS.first(tx, visible, id=flavor_id)) is None:
        raise FLAVORS.not_found(flavor_id)
    return flavor


def named_in_body(tx: Transaction, caller: Caller, reference: Reference) -> Flavor:
    with as_invalid():
        return get(tx, caller, id_in(reference))


def create(tx: Transaction, new: NewFlavor) -> Flavor:
    flavor_id = new_id() if new.id in (None, "") else str(new.id)
    if FLAVORS.first(tx, (FLAVORS.c.id == flavor_id) | (FLAVORS.c.name == new.name)):
        raise Conflict(f"A flavor with the name '{new.name}' or the id {flavor_id} already exists.")
    if new.name != new.name.strip():
        raise Invalid("A flavor's name cannot begin or end with a space.")
    flavor = Flavor(
        id=flavor_id,
        name=new.name,
        ram=new.ram,
        vcpus=new.vcpus,
        disk=new.disk,
        ephemeral=new.ephemeral,
        swap=new.swap,
        rxtx_factor=str(new.rxtx_factor),
        is_public=boolean(new.is_public, "os-flavor-access:is_public"),
    )
    return FLAVORS.insert(tx, flavor)


def get_private(tx: Transaction, flavor_id: str) -> Flavor:
    if (flavor := FLAVORS.get(tx, flavor_id)).is_public:
        raise NotFound(f"Flavor {flavor.id} is public, so it has no access list.")
    return flavor


def grant(tx: Transaction, flavor_id: str, project_id: str) -> Flavor:
    flavor = FLAVORS.get(tx, flavor_id)
    if flavor.is_public or project_id in flavor.project_ids:
        raise Conflict(f"Project {project_id} may already use flavor {flavor.id}.")
    return FLAVORS.update(tx, flavor, project_ids=[*flavor.project_ids, project_id])


def revoke(tx: Transaction, flavor_id: str, project_id: str) -> Flavor:
    flavor = get_private(tx, flavor_id)
    if project_id not in flavor.project_ids:
        raise NotFound(f"Project {project_id} has no access to flavor {flavor.id}.")
    return FLAVORS.update(
        tx, flavor, project_ids=[p for p in flavor.project_ids if p != project_id]
    )


def set_specs(tx: Transaction, flavor_id: str, specs: ExtraSpecs) -> dict[str, str]:
    flavor = FLAVORS.get(tx, flavor_id)
    added = {key: str(value) for key, value in specs.items()}
    FLAVORS.update(tx, flavor, extra_specs=flavor.extra_specs | added)
    return added


def get_spec(flavor: Flavor, key: str) -> str:
    if key not in flavor.extra_specs:
        raise NotFound(f"Flavor {flavor.id} has no extra spec '{key}'.")
    return flavor.extra_specs[key]


def unset_spec(tx: Transaction, flavor_id: str, key: str) -> None:
    get_spec(flavor := FLAVORS.get(tx, flavor_id), key)
    FLAVORS.update(
        tx, flavor, extra_specs={k: v for k, v in flavor.extra_specs.items() if k != key}
    )
