"""Schedules as JSON."""

from collections.abc import Sequence

from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.schedule.tables import ITEMS, Schedule


def schedule_views(tx: Transaction, rows: Sequence[Schedule]) -> list[Json]:
    items = ITEMS.grouped(tx, "schedule_id", (each.id for each in rows))
    return [
        {
            "id": each.id,
            "name": each.name,
            "project_id": each.project_id,
            "action": each.action,
            "resource_type": each.resource_type,
            "resource_id": each.resource_id,
            "interval": each.interval,
            "keep": each.keep,
            "live": each.live,
            "enabled": each.enabled,
            "status": each.status,
            "fault": each.fault,
            "failures": each.failures,
            "made": [item.id for item in items[each.id]],
            "created_at": to_microsecond(each.created_at),
            "next_run_at": to_microsecond(each.next_run_at),
            "last_success_at": each.last_success_at and to_microsecond(each.last_success_at),
        }
        for each in rows
    ]
