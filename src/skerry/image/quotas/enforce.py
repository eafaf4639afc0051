"""Counting what a project's images use, and refusing what would pass a limit."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from skerry.core import quota
from skerry.core.database import Transaction
from skerry.core.errors import TooLarge
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES

MIB = 1 << 20
SIZES = ("image_size_total", "image_stage_total")  # Their limits are in MiB.


def usage(tx: Transaction, project_id: str) -> dict[str, int]:
    """Return a project's images and bytes, by the names of their limits."""
    status, size = IMAGES.c.status, sa.func.coalesce(sa.func.sum(IMAGES.c.size), 0)
    own = sa.select(status, sa.func.count(), size).where(IMAGES.c.project_id == project_id)
    rows: Sequence[Any] = tx.execute(own.where(status != "pending_delete").group_by(status)).all()
    counts = {status: count for status, count, _ in rows}
    sizes = {status: int(size) for status, _, size in rows}
    arriving = ("saving", "uploading", "importing")
    return {
        "image_count_total": sum(counts.values()),
        "image_count_uploading": sum(counts.get(each, 0) for each in arriving),
        "image_stage_total": sizes.pop("uploading", 0),
        "image_size_total": sum(sizes.values()),
    }


def require_quota(service: ImageService, tx: Transaction, project_id: str, **wanted: int) -> None:
    """`wanted` has further images or bytes, by the names of their limits."""
    limits = service.quota.limits(tx, quota.scope_of(project_id))
    limited = [name for name in wanted if limits[name] != quota.UNLIMITED]
    used = usage(tx, project_id) if limited else {}
    for name in limited:
        unit, word = (MIB, " MiB") if name in SIZES else (1, "")
        if used[name] + wanted[name] > limits[name] * unit:
            asked, in_use = (-(-each // unit) for each in (wanted[name], used[name]))
            raise TooLarge(
                f"Quota exceeded for {name}: requested {asked}{word}, "
                f"but {in_use} of the project's {limits[name]} are already used."
            )
