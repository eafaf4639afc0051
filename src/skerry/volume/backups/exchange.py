"""Exporting a backup's record, and importing one into any cloud that has the same repository.

A record is JSON in base 64, as in Cinder. The key of an encrypted backup is sealed in it with the
repository's password, so a record by itself gives nothing away.
"""

import base64
import uuid
from datetime import datetime
from functools import partial
from typing import Annotated

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from msgspec import Meta, Struct, structs

from skerry.backup.exchange import Location, export_location, import_location, verify_location
from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import DriverError, Invalid, Unavailable, translate_error
from skerry.core.fields import GIB, Json, Positive, Text
from skerry.host.luks import Key
from skerry.http import bodies
from skerry.volume.backups.lookup import get_available_backup
from skerry.volume.metadata import Metadata
from skerry.volume.quotas.enforce import require_quota
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKUPS, Backup

_DRIVER = "cinder.backup.drivers.restic"  # Clients expect the name of one of Cinder's modules.


class BackupRecord(Struct):
    backup_service: str
    backup_url: str


class _Facts(Struct, kw_only=True):
    """The fields of a backup that a record carries."""

    id: str
    name: Text | None
    description: Text | None
    metadata: Metadata
    container: Text | None
    zone: Text | None
    size: Positive
    used_bytes: Annotated[int, Meta(ge=0, lt=1 << 62)]
    data_timestamp: Annotated[datetime, Meta(tz=False)]
    volume_id: Text
    snapshot_id: Text | None
    type_id: Text
    volume_name: Text | None
    volume_description: Text | None
    volume_metadata: dict[str, str]
    bootable: bool
    image_metadata: dict[str, str]


class _Content(_Facts, kw_only=True):
    location: Json
    sealed_key: str | None


def export_record(ctx: Context[VolumeService], backup_id: str) -> BackupRecord:
    backup = get_available_backup(ctx, backup_id)
    sealed_key = None
    if key := backup.encryption_key:
        seal = ctx.outside(partial(_seal_of, ctx.service))
        sealed_key = seal.encrypt(msgspec.json.encode(key)).decode()
    location = export_location(ctx.tx, backup.id)
    content = _Content(**_facts_of(backup), location=location, sealed_key=sealed_key)
    return BackupRecord(_DRIVER, base64.b64encode(msgspec.json.encode(content)).decode())


def import_record(ctx: Context[VolumeService], record: BackupRecord) -> Backup:
    """The backup becomes the caller's. It is available at once, or the request is refused."""
    content = _decode(record)
    if BACKUPS.find(ctx.tx, content.id):
        raise Invalid(f"Backup {content.id} already exists.")
    location, key = ctx.outside(partial(_verify, ctx.service, content))
    backup = Backup(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="available",
        encryption_key=key,
        **_facts_of(content),
    )
    require_quota(ctx.service, ctx.tx, BACKUPS.charges(backup))
    import_location(ctx.service.backups, ctx.tx, backup.id, backup.project_id, location)
    events.emit(ctx.tx, "volume.backup.import.end", backup)
    return BACKUPS.insert(ctx.tx, backup)


def _facts_of(source: Backup | _Content) -> Json:
    return {name: getattr(source, name) for name in _Facts.__struct_fields__}


def _decode(record: BackupRecord) -> _Content:
    if record.backup_service != _DRIVER:
        raise Invalid(f"'backup_service' must be {_DRIVER}, as in an exported record.")
    try:
        content = msgspec.convert(bodies.parse(base64.b64decode(record.backup_url)), _Content)
        return structs.replace(content, id=str(uuid.UUID(content.id)))
    except (ValueError, msgspec.ValidationError, Invalid) as error:
        raise Invalid(f"'backup_url' is not that of an exported record: {error}") from None


def _verify(service: VolumeService, content: _Content) -> tuple[Location, Key | None]:
    with translate_error(DriverError, Unavailable):
        location = verify_location(service.backups, "volume", content.location)
    if location.size // GIB > content.size:
        raise Invalid(f"The record's 'size' is {content.size} GiB, and its data is larger.")
    if content.sealed_key is None:
        return location, None
    try:
        opened = _seal_of(service).decrypt(content.sealed_key.encode())
    except InvalidToken:
        raise Invalid("The record's key was not sealed with this repository's password.") from None
    return location, msgspec.json.decode(opened, type=Key)


def _seal_of(service: VolumeService) -> Fernet:
    derived = service.backups.repository.derived_key("the key in a volume backup's record")
    return Fernet(base64.urlsafe_b64encode(derived))
