"""QoS specs: named sets of I/O limits, which apply to the volume types associated with them."""

from collections.abc import Mapping

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.volume.drivers.protocol import IoLimits
from skerry.volume.tables import QOS_SPECS, VOLUME_TYPES, QosSpecs, Volume
from skerry.volume.types.io_limits import resolve_io_limits, validate_io_limits

_CONSUMERS = ("front-end", "back-end", "both")


def find_qos_specs(tx: Transaction, type_id: str) -> QosSpecs | None:
    return next((each for each in QOS_SPECS.all(tx) if type_id in each.type_ids), None)


def io_limits_of(tx: Transaction, volume: Volume) -> IoLimits:
    qos = find_qos_specs(tx, volume.type_id)
    return resolve_io_limits(qos.specs if qos else {}, volume.size)


def create_qos_specs(tx: Transaction, name: str, keys: Mapping[str, str]) -> QosSpecs:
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
    validate_io_limits(specs)
    return QOS_SPECS.update(tx, qos, specs=specs, consumer=consumer)


def unset_qos_keys(tx: Transaction, qos: QosSpecs, keys: list[str]) -> None:
    if unknown := [key for key in keys if key not in qos.specs]:
        raise Invalid(f"The QoS specs {qos.name} have no key '{unknown[0]}'.")
    kept = {key: value for key, value in qos.specs.items() if key not in keys}
    validate_io_limits(kept)
    QOS_SPECS.update(tx, qos, specs=kept)


def delete_qos_specs(tx: Transaction, qos: QosSpecs, *, force: bool) -> None:
    if qos.type_ids and not force:
        raise Invalid(f"The QoS specs {qos.name} are associated with a type, so use 'force'.")
    QOS_SPECS.delete(tx, qos)


def associate_type(ctx: Context[object], qos: QosSpecs, reference: str) -> None:
    found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    if (other := find_qos_specs(ctx.tx, found.id)) and other.id != qos.id:
        raise Invalid(f"The volume type {found.name} already has the QoS specs {other.name}.")
    QOS_SPECS.update(ctx.tx, qos, type_ids=sorted({*qos.type_ids, found.id}))


def disassociate_type(ctx: Context[object], qos: QosSpecs, reference: str) -> None:
    found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    QOS_SPECS.update(ctx.tx, qos, type_ids=sorted({*qos.type_ids} - {found.id}))
