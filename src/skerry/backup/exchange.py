"""Exporting where a backup is in the repository, and importing that under another backup's id."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from skerry.backup import activities
from skerry.backup.lookup import finished_copies, get_copy
from skerry.backup.repositories.protocol import Form
from skerry.backup.service import BackupService
from skerry.backup.tables import COPIES, Copy
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Json, Label, Name


class Location(Struct, frozen=True):
    tag: Name
    kind: Name
    source_id: Name
    snapshot: Annotated[str, Meta(pattern=r"^[0-9a-f]{8,64}\Z")]
    form: Form
    name: Label
    size: Annotated[int, Meta(ge=0, lt=1 << 62)]


def export_location(tx: Transaction, backup_id: str) -> Json:
    location = msgspec.convert(get_copy(tx, backup_id), Location, from_attributes=True)
    return msgspec.structs.asdict(location)


def verify_location(service: BackupService, kind: str, exported: object) -> Location:
    """Read an exported location, and refuse it unless the repository has that very snapshot.

    This asks the repository, so call it in a step or through `ctx.outside`.
    """
    try:
        location = msgspec.convert(exported, Location)
    except msgspec.ValidationError as error:
        raise Invalid(f"The record does not say where its backup is: {error}.") from None
    if location.kind != kind or not any(
        each.snapshot.startswith(location.snapshot)
        and (each.tags.get("copy"), each.tags.get(kind)) == (location.tag, location.source_id)
        for each in service.repository.snapshots()
    ):
        address = service.repository.address
        raise Invalid(f"The repository {address} has no such backup of a {kind}.")
    return location


def import_location(
    service: BackupService, tx: Transaction, backup_id: str, project_id: str, location: Location
) -> None:
    """Give a backup the data at a location. That stays until its last backup is discarded."""
    is_deleted = COPIES.first(tx, tag=location.tag) and not finished_copies(tx, tag=location.tag)
    if is_deleted and activities.running(tx, action="prune"):
        raise Conflict("That backup was deleted, and its data is being removed.")
    copy = Copy(
        project_id=project_id,
        backup_id=backup_id,
        node=service.node,
        repository=service.repository.address,
        **msgspec.structs.asdict(location),
    )
    COPIES.insert(tx, copy)
