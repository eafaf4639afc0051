"""Schedules, and what each has made."""

from datetime import datetime

from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Record, Table


class Schedule(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str | None
    action: str  # "snapshot" or "backup".
    resource_type: str  # "share", "volume" or "cloud".
    resource_id: str | None  # None for the cloud.
    interval: int  # In seconds.
    keep: dict[str, int]  # The fields of `retention.Keep`.
    live: bool  # For a backup of a share that can have no snapshot.
    enabled: bool
    next_run_at: datetime
    last_success_at: datetime | None = None
    failures: int = 0  # Since the last success.
    failed_run: str | None = None  # The operation that was counted last.


class Item(Record, frozen=True, kw_only=True):
    """A snapshot or a backup that a schedule has made, under its own id. It may delete no other."""

    schedule_id: str
    operation_id: str  # The run that made it.


SCHEDULES = Table(
    "schedules", Schedule, "schedule", indexes=["project_id", "operation_id", "next_run_at"]
)
ITEMS = Table("schedule_items", Item, "item", references={"schedule_id": "schedules"})
LIFECYCLE = Lifecycle(
    SCHEDULES, {"active": ["running"], "running": ["active", "error"], "error": ["running"]}
)
