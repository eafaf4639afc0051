"""Setting, reading and deleting a flavor's extra specs."""

from typing import Annotated

from msgspec import Meta

from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.core.fields import Text

SpecKey = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_:. -]{1,255}\Z")]

ExtraSpecs = dict[SpecKey, Text | int | float]


def set_extra_specs(tx: Transaction, flavor_id: str, specs: ExtraSpecs) -> dict[str, str]:
    flavor = FLAVORS.get(tx, flavor_id)
    added = {key: str(value) for key, value in specs.items()}
    FLAVORS.update(tx, flavor, extra_specs=flavor.extra_specs | added)
    return added


def get_extra_spec(flavor: Flavor, key: str) -> str:
    if key not in flavor.extra_specs:
        raise NotFound(f"Flavor {flavor.id} has no extra spec '{key}'.")
    return flavor.extra_specs[key]


def delete_extra_spec(tx: Transaction, flavor_id: str, key: str) -> None:
    get_extra_spec(flavor := FLAVORS.get(tx, flavor_id), key)
    FLAVORS.update(
        tx, flavor, extra_specs={k: v for k, v in flavor.extra_specs.items() if k != key}
    )
