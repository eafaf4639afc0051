"""Volume types, group types, default types, encryption types and QoS specs as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.storage.types import StorageType
from skerry.volume.api_common import VolumeCall
from skerry.volume.extra_specs import VISIBLE_TO_TENANTS
from skerry.volume.tables import VOLUME_TYPES, DefaultType, EncryptionType, QosSpecs, Volume
from skerry.volume.types.encryption import find_encryption
from skerry.volume.types.qos_specs import find_qos_specs


def volume_type(call: VolumeCall, found: StorageType) -> Json:
    view = created_volume_type(call, found)
    if call.caller.is_admin:
        view["qos_specs_id"] = (qos := find_qos_specs(call.tx, found.id)) and qos.id
    return view


def created_volume_type(call: VolumeCall, found: StorageType) -> Json:
    return updated_volume_type(call, found) | {"os-volume-type-access:is_public": found.is_public}


def updated_volume_type(call: VolumeCall, found: StorageType) -> Json:
    return _common_fields(found) | {"extra_specs": extra_specs(call, found)}


def extra_specs(call: VolumeCall, found: StorageType) -> dict[str, str]:
    """Return the extra specs that the caller may see."""
    return {
        key: value
        for key, value in found.extra_specs.items()
        if call.caller.is_admin or key in VISIBLE_TO_TENANTS
    }


def group_type(call: VolumeCall, found: StorageType) -> Json:
    return _common_fields(found) | call.for_admin({"group_specs": found.extra_specs})


def default_type(default: DefaultType) -> Json:
    return {"project_id": default.project_id, "volume_type_id": default.type_id}


def encryption_type(encryption: EncryptionType) -> Json:
    return created_encryption_type(encryption) | {
        "created_at": to_microsecond(encryption.created_at),
        "updated_at": to_microsecond(encryption.updated_at),
        "deleted": False,
        "deleted_at": None,
    }


def created_encryption_type(encryption: EncryptionType) -> Json:
    ids = {"volume_type_id": encryption.type_id, "encryption_id": encryption.id}
    return ids | _encryption_specs(encryption)


def volume_encryption(call: VolumeCall, volume: Volume) -> Json:
    key, encryption = volume.encryption_key, find_encryption(call.tx, volume.type_id)
    specs = _encryption_specs(encryption) if key and encryption else {}
    return {"encryption_key_id": key and key.id, **specs}


def qos_specs(qos: QosSpecs) -> Json:
    return {"id": qos.id, "name": qos.name, "consumer": qos.consumer, "specs": qos.specs}


def qos_associations(call: VolumeCall, qos: QosSpecs) -> list[Json]:
    names = VOLUME_TYPES.names(call.tx, set(qos.type_ids))
    return [{"association_type": "volume_type", "id": key, "name": names[key]} for key in names]


def _encryption_specs(encryption: EncryptionType) -> Json:
    return {
        "provider": encryption.provider,
        "control_location": encryption.control_location,
        "cipher": encryption.cipher,
        "key_size": encryption.key_size,
    }


def _common_fields(found: StorageType) -> Json:
    return {
        "id": found.id,
        "name": found.name,
        "description": found.description,
        "is_public": found.is_public,
    }
