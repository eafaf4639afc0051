"""Encryption types, which make a volume type's volumes LUKS disks, and the keys of those volumes.

As in Cinder, an encryption type may hold any provider and cipher. One that QEMU does not have is
refused when a volume would use it.
"""

import secrets
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Count, Text, given
from skerry.core.table import new_id
from skerry.host.luks import Key
from skerry.storage.types import StorageType
from skerry.volume.extra_specs import is_multiattach
from skerry.volume.tables import ENCRYPTION_TYPES, VOLUME_TYPES, VOLUMES, EncryptionType, Volume

ControlLocation = Literal["front-end", "back-end"]

_PROVIDERS = ("luks", "LuksEncryptor")  # The second may follow the name of any Python module.
_CIPHER = "aes-xts-plain64"
# Cinder gives the size of one AES key. cryptsetup counts both of those that XTS uses.
_ALGORITHMS = {None: "aes-256", 128: "aes-128", 256: "aes-256", 512: "aes-256"}


class NewEncryption(Struct):
    provider: Text
    control_location: ControlLocation
    cipher: Text | None = None
    key_size: Count | None = None


class EncryptionChanges(Struct):
    provider: Text | UnsetType = UNSET
    control_location: ControlLocation | UnsetType = UNSET
    cipher: Text | UnsetType | None = UNSET
    key_size: Count | UnsetType | None = UNSET


def find_encryption(tx: Transaction, type_id: str) -> EncryptionType | None:
    return ENCRYPTION_TYPES.first(tx, type_id=type_id)


def get_encryption(tx: Transaction, volume_type: StorageType) -> EncryptionType:
    if found := find_encryption(tx, volume_type.id):
        return found
    raise NotFound(f"The volume type {volume_type.name} has no encryption type.")


def create_encryption(ctx: Context[object], reference: str, new: NewEncryption) -> EncryptionType:
    volume_type = _get_unused_type(ctx, reference)
    if find_encryption(ctx.tx, volume_type.id):
        raise Invalid(f"The volume type {volume_type.name} already has an encryption type.")
    encryption = EncryptionType(type_id=volume_type.id, **structs.asdict(new))
    return ENCRYPTION_TYPES.insert(ctx.tx, encryption)


def update_encryption(ctx: Context[object], reference: str, changes: EncryptionChanges) -> None:
    encryption = get_encryption(ctx.tx, _get_unused_type(ctx, reference))
    ENCRYPTION_TYPES.update(ctx.tx, encryption, **given(changes))


def delete_encryption(ctx: Context[object], reference: str) -> None:
    ENCRYPTION_TYPES.delete(ctx.tx, get_encryption(ctx.tx, _get_unused_type(ctx, reference)))


def key_for(tx: Transaction, volume_type: StorageType, present: Key | None = None) -> Key | None:
    """Return the key that a volume of this type needs: a new one, unless `present` will do."""
    if (encryption := find_encryption(tx, volume_type.id)) is None:
        return None
    provider = encryption.provider.rpartition(".")[2]
    problems = {
        "its 'provider' must be luks": provider not in _PROVIDERS,
        f"its 'cipher' must be {_CIPHER}": encryption.cipher not in (None, _CIPHER),
        "its 'key_size' must be 128, 256 or 512": encryption.key_size not in _ALGORITHMS,
        "it is also multiattach": is_multiattach(volume_type.extra_specs),
    }
    for problem, applies in problems.items():
        if applies:
            raise Invalid(f"The encrypted type {volume_type.name} cannot be used: {problem}.")
    algorithm = _ALGORITHMS[encryption.key_size]
    if present and present.algorithm == algorithm:
        return present
    return Key(id=new_id(), algorithm=algorithm, passphrase=secrets.token_hex(32))


def control_location_of(tx: Transaction, volume: Volume) -> str | None:
    encryption = find_encryption(tx, volume.type_id)
    return encryption.control_location if encryption else None


def require_unencrypted(volume: Volume, consequence: str) -> None:
    if volume.encryption_key:
        raise Invalid(f"Volume {volume.id} is encrypted, so {consequence}.")


def _get_unused_type(ctx: Context[object], reference: str) -> StorageType:
    """An image volume has the default type in name only, and is never encrypted."""
    found = VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    has_type = (VOLUMES.c.type_id == found.id) | (VOLUMES.c.wanted_type_id == found.id)
    if VOLUMES.first(ctx.tx, has_type, role=None):
        raise Invalid(f"The volume type {found.name} is in use, so its encryption cannot change.")
    return found
