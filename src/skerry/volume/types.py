"""Volume types, their QoS specs, and the default that a project may have of its own."""

from collections.abc import Mapping

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, as_invalid
from skerry.core.json_columns import has_item
from skerry.identity.tables import PROJECTS
from skerry.storage.types import StorageType
from skerry.volume import io_limits, quotas
from skerry.volume.tables import (
    DEFAULT_TYPES,
    GROUPS,
    QOS_SPECS,
    VOLUME_TYPES,
    VOLUMES,
    DefaultType,
    QosSpecs,
    qos_of,
)

_CONSUMERS = ("front-end", "back-end", "both")


def default(tx: Transaction, project_id: str) -> StorageType:
    own = DEFAULT_TYPES.first(tx, project_id=project_id)
    return VOLUME_TYPES.table.get(tx, own.type_id) if own else VOLUME_TYPES.default(tx)


def set_default(ctx: Context[object], project_id: str, reference: str) -> DefaultType:
    PROJECTS.get(ctx.tx, project_id)
    with as_invalid():
        found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    DEFAULT_TYPES.delete_all(ctx.tx, project_id=project_id)
    return DEFAULT_TYPES.insert(ctx.tx, DefaultType(project_id=project_id, type_id=found.id))


def own_default(tx: Transaction, project_id: str) -> DefaultType:
    if found := DEFAULT_TYPES.first(tx, project_id=project_id):
        return found
    raise NotFound(f"Project {project_id} has no default volume type of its own.")


def delete(ctx: Context[object], reference: str) -> None:
    tx, found = ctx.tx, VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    users = (
        VOLUMES.count(tx, (VOLUMES.c.type_id == found.id) | (VOLUMES.c.wanted_type_id == found.id))
        + GROUPS.count(tx, has_item(GROUPS.c.type_ids, found.id))
        + DEFAULT_TYPES.count(tx, type_id=found.id)
    )
    VOLUME_TYPES.delete(tx, found, users)
    quotas.forget_type(tx, found)
    if qos := qos_of(tx, found.id):
        QOS_SPECS.update(tx, qos, type_ids=[each for each in qos.type_ids if each != found.id])


def create_qos(tx: Transaction, name: str, keys: Mapping[str, str]) -> QosSpecs:
    if not name.strip():
        raise Invalid("QoS specs need a 'name'.")
    if QOS_SPECS.first(tx, name=name):
        raise Conflict(f"QoS specs named '{name}' already exist.")
    empty = QOS_SPECS.insert(tx, QosSpecs(name=name, consumer="back-end", specs={}))
    return set_qos_keys(tx, empty, keys)


def set_qos_keys(tx: Transaction, qos: QosSpecs, keys: Mapping[str, str]) -> QosSpecs:
    specs = qos.specs | dict(keys)
    if (consumer := specs.pop("consumer", qos.consumer)) not in _CONSUMERS:
        raise Invalid(f"'consumer' must be one of {', '.join(_CONSUMERS)}, not '{consumer}'.")
    io_limits.check(specs)
    return QOS_SPECS.update(tx, qos, specs=specs, consumer=consumer)


def unset_qos_keys(tx: Transaction, qos: QosSpecs, keys: list[str]) -> None:
    if unknown := [key for key in keys if key not in qos.specs]:
        raise Invalid(f"The QoS specs {qos.name} have no key '{unknown[0]}'.")
    io_limits.check(kept := {key: value for key, value in qos.specs.items() if key not in keys})
    QOS_SPECS.update(tx, qos, specs=kept)


def delete_qos(tx: Transaction, qos: QosSpecs, *, force: bool) -> None:
    if qos.type_ids and not force:
        raise Invalid(f"The QoS specs {qos.name} are associated with a type, so use 'force'.")
    QOS_SPECS.delete(tx, qos)


def associate(ctx: Context[object], qos: QosSpecs, reference: str, *, to: bool) -> None:
    found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    if to and (other := qos_of(ctx.tx, found.id)) and other.id != qos.id:
        raise Invalid(f"The volume type {found.name} already has the QoS specs {other.name}.")
    type_ids = {*qos.type_ids, found.id} if to else {*qos.type_ids} - {found.id}
    QOS_SPECS.update(ctx.tx, qos, type_ids=sorted(type_ids))
