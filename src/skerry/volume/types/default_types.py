"""The type that a project's volumes get when a request names none."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import NotFound, as_invalid
from skerry.identity.tables import PROJECTS
from skerry.storage.types import StorageType
from skerry.volume.tables import DEFAULT_TYPES, VOLUME_TYPES, DefaultType


class NewDefault(Struct):
    volume_type: str


def get_default_type(tx: Transaction, project_id: str) -> StorageType:
    """Return the project's own default if it has one, and otherwise the cloud's."""
    own = DEFAULT_TYPES.first(tx, project_id=project_id)
    return VOLUME_TYPES.table.get(tx, own.type_id) if own else VOLUME_TYPES.default(tx)


def get_project_default(tx: Transaction, project_id: str) -> DefaultType:
    if found := DEFAULT_TYPES.first(tx, project_id=project_id):
        return found
    raise NotFound(f"Project {project_id} has no default volume type of its own.")


def set_project_default(ctx: Context[object], project_id: str, reference: str) -> DefaultType:
    PROJECTS.get(ctx.tx, project_id)
    with as_invalid():
        found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    DEFAULT_TYPES.delete_all(ctx.tx, project_id=project_id)
    return DEFAULT_TYPES.insert(ctx.tx, DefaultType(project_id=project_id, type_id=found.id))


def unset_project_default(tx: Transaction, project_id: str) -> None:
    DEFAULT_TYPES.delete(tx, get_project_default(tx, project_id))
