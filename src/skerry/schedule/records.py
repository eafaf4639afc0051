"""Creating, changing and deleting a schedule."""

import re
from datetime import datetime, timedelta
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, structs

from skerry.backup.tables import NO_PROJECT
from skerry.core import events
from skerry.core.clock import as_utc
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, as_invalid
from skerry.core.fields import Json, Text, given
from skerry.schedule.retention import Keep
from skerry.schedule.run import run_operation
from skerry.schedule.service import ScheduleService
from skerry.schedule.tables import ITEMS, SCHEDULES, Schedule
from skerry.schedule.targets import SOURCES
from skerry.share.shares.lookup import require_feature
from skerry.share.tables import Share

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LONGEST = 366 * _SECONDS["d"]
_PER_RESOURCE = 10


class NewSchedule(Struct, kw_only=True, forbid_unknown_fields=True):
    action: Literal["snapshot", "backup"]
    resource_type: Literal["share", "volume", "cloud"]
    resource_id: str | None = None
    interval: int | str  # Seconds, or a text such as "15m", "1h", "1d" or "2w".
    keep: Keep = Keep(last=7)
    name: Text | None = None
    next_run_at: str | None = None  # By default, at once.
    live: bool = False
    enabled: bool = True


class ScheduleChanges(Struct, kw_only=True, forbid_unknown_fields=True):
    interval: int | str | UnsetType = UNSET
    keep: Keep | UnsetType = UNSET
    name: Text | UnsetType | None = UNSET
    next_run_at: str | UnsetType = UNSET
    enabled: bool | UnsetType = UNSET


def create_schedule(ctx: Context[ScheduleService], new: NewSchedule) -> Schedule:
    if new.live and (new.resource_type, new.action) != ("share", "backup"):
        raise Invalid("Only the backup of a share can be 'live'.")
    project_id = _owner_of_source(ctx, new)
    if SCHEDULES.count(ctx.tx, resource_id=new.resource_id) >= _PER_RESOURCE:
        raise Conflict(f"The {new.resource_type} has {_PER_RESOURCE} schedules, which is the most.")
    fields = structs.asdict(new) | {"next_run_at": new.next_run_at or ctx.tx.now.isoformat()}
    schedule = Schedule(
        project_id=project_id, user_id=ctx.caller.user_id, status="active", **_parsed(fields)
    )
    events.emit(ctx.tx, "schedule.create.end", schedule)
    return SCHEDULES.insert(ctx.tx, schedule)


def update_schedule(
    ctx: Context[ScheduleService], schedule_id: str, changes: ScheduleChanges
) -> Schedule:
    schedule, fields = ctx.owned(SCHEDULES, schedule_id), _parsed(given(changes))
    if "interval" in fields and "next_run_at" not in fields:  # A shorter one takes effect at once.
        soonest = ctx.tx.now + timedelta(seconds=fields["interval"])
        fields["next_run_at"] = min(schedule.next_run_at, soonest)
    events.emit(ctx.tx, "schedule.update.end", schedule)
    return SCHEDULES.update(ctx.tx, schedule, **fields)


def run_now(ctx: Context[ScheduleService], schedule_id: str) -> None:
    ctx.service.engine.start(ctx.tx, run_operation, ctx.owned(SCHEDULES, schedule_id))


def delete_schedule(ctx: Context[ScheduleService], schedule_id: str) -> None:
    """Its snapshots and backups stay."""
    schedule = ctx.owned(SCHEDULES, schedule_id)
    ITEMS.delete_all(ctx.tx, schedule_id=schedule.id)
    events.emit(ctx.tx, "schedule.delete.end", schedule)
    SCHEDULES.delete(ctx.tx, schedule)


def _owner_of_source(ctx: Context[ScheduleService], new: NewSchedule) -> str:
    if new.resource_type == "cloud":
        ctx.caller.require_admin("schedule backups of the cloud")
        if new.action != "backup" or new.resource_id:
            raise Invalid("A schedule of the cloud has the action 'backup', and no 'resource_id'.")
        return NO_PROJECT
    if not new.resource_id:
        raise Invalid(f"The schedule needs the id of its {new.resource_type}, as 'resource_id'.")
    with as_invalid():
        source = ctx.owned(SOURCES[new.resource_type], new.resource_id)
    if isinstance(source, Share) and new.action == "snapshot":
        require_feature(source, "snapshot_support")
    return str(source.project_id)


def _parsed(fields: Json) -> Json:
    parsers: Json = {"interval": _seconds, "keep": _keep, "next_run_at": _time}
    return {name: parsers[name](x) if name in parsers else x for name, x in fields.items()}


def _seconds(interval: int | str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}) ?([smhdw]?)", str(interval).strip())
    if not (found and 0 < (seconds := int(found[1]) * _SECONDS[found[2]]) <= _LONGEST):
        raise Invalid(
            f"The interval must be from 1s to 366d, such as 15m, 1h, 1d or 2w, not '{interval}'."
        )
    return seconds


def _keep(keep: Keep) -> dict[str, int]:
    if keep == Keep():
        raise Invalid("A schedule must keep something: set last, hourly, daily or weekly.")
    return structs.asdict(keep)


def _time(text: str) -> datetime:
    if not 1970 <= (moment := as_utc(text)).year < 9000:
        raise Invalid(f"'{text}' is too far away for a schedule's next run.")
    return moment
