"""Granting and revoking a project's access to a private flavor."""

from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, NotFound


def get_private_flavor(tx: Transaction, flavor_id: str) -> Flavor:
    if (flavor := FLAVORS.get(tx, flavor_id)).is_public:
        raise NotFound(f"Flavor {flavor.id} is public, so it has no access list.")
    return flavor


def add_flavor_access(tx: Transaction, flavor_id: str, project_id: str) -> Flavor:
    flavor = FLAVORS.get(tx, flavor_id)
    if flavor.is_public or project_id in flavor.project_ids:
        raise Conflict(f"Project {project_id} may already use flavor {flavor.id}.")
    return FLAVORS.update(tx, flavor, project_ids=[*flavor.project_ids, project_id])


def remove_flavor_access(tx: Transaction, flavor_id: str, project_id: str) -> Flavor:
    flavor = get_private_flavor(tx, flavor_id)
    if project_id not in flavor.project_ids:
        raise NotFound(f"Project {project_id} has no access to flavor {flavor.id}.")
    return FLAVORS.update(
        tx, flavor, project_ids=[p for p in flavor.project_ids if p != project_id]
    )
