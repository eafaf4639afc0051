"""Finding a flavor that the caller may use."""

import sqlalchemy as sa

from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import as_invalid
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.core.visibility import Visibility

Reference = str | int  # An id, or a URL that ends in one.


def id_from_reference(reference: Reference) -> str:
    """Return the id of a flavor or an image. Nova also takes a URL that ends in the id."""
    return str(reference).rpartition("/")[2]


def usable_by(caller: Caller) -> Condition:
    return FLAVORS.c.is_public | has_item(FLAVORS.c.project_ids, caller.project_id)


_VISIBLE = Visibility(FLAVORS, lambda caller: sa.true() if caller.is_admin else usable_by(caller))


def get_flavor(tx: Transaction, caller: Caller, flavor_id: str) -> Flavor:
    return _VISIBLE.get(tx, caller, flavor_id)


def get_requested_flavor(tx: Transaction, caller: Caller, reference: Reference) -> Flavor:
    """Return the flavor that a request's body names. An unknown one is a 400, not a 404."""
    with as_invalid():
        return get_flavor(tx, caller, id_from_reference(reference))
