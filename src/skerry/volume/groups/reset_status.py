"""Resetting the status of a group or a group snapshot, as an administrator."""

from typing import Any

from skerry.core.context import Context
from skerry.core.errors import Conflict
from skerry.core.lifecycle import Lifecycle
from skerry.volume.service import VolumeService


def reset_group_status(
    ctx: Context[VolumeService], lifecycle: Lifecycle[Any], record_id: str, status: str
) -> None:
    """Reset it, unless it has an operation, since its members are then changing with it."""
    if (record := ctx.owned(lifecycle.table, record_id)).operation_id:
        noun = lifecycle.table.noun.capitalize()
        raise Conflict(f"{noun} {record.id} is {record.status}. That will finish or roll back.")
    lifecycle.reset(ctx.tx, record, status)
