"""One run of a schedule: make a snapshot or a backup, and then delete those that have expired."""

from datetime import timedelta

import msgspec

from skerry.backup.discard import discard
from skerry.backup.lookup import finished_copies
from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, NotFound, SkerryError
from skerry.core.lifecycle import Resource, first_held
from skerry.core.operations import operation, step, waiting_step
from skerry.core.table import stable_id
from skerry.schedule.cloud_backups import back_up_cloud
from skerry.schedule.retention import Keep, kept
from skerry.schedule.service import ScheduleJob, ScheduleService
from skerry.schedule.tables import ITEMS, LIFECYCLE, SCHEDULES, Item, Schedule
from skerry.schedule.targets import as_member, source_of, target_of


def start_due_runs(service: ScheduleService) -> None:
    """Start each schedule whose time has come. However many runs it has missed, it gets one."""

    def due(tx: Transaction) -> list[Schedule]:
        return SCHEDULES.all(tx, SCHEDULES.c.next_run_at <= tx.now, enabled=True, operation_id=None)

    with service.db.read() as tx:
        if not due(tx):
            return
    with service.db.write() as tx:
        for schedule in due(tx):
            interval = timedelta(seconds=schedule.interval)
            missed = (tx.now - schedule.next_run_at) // interval
            following = schedule.next_run_at + (missed + 1) * interval
            service.engine.start(tx, run_operation, schedule, next_run_at=following)


@step
def count_failure(job: ScheduleJob) -> None:
    """Delete what has failed, since it would use up the quota. Its user message stays."""
    _delete_expired(job, keep=None)
    with job.write() as (tx, schedule):
        if schedule.failed_run != job.operation_id:
            SCHEDULES.update(
                tx, schedule, failures=schedule.failures + 1, failed_run=job.operation_id
            )


@operation("schedule.run.v1", LIFECYCLE, during="running", failed="error", undo=count_failure)
def run_operation(job: ScheduleJob) -> None:
    make(job)
    await_result(job)
    expire(job)


@step
def make(job: ScheduleJob) -> None:
    with job.read() as (tx, schedule):
        is_made = ITEMS.first(tx, schedule_id=job.id, operation_id=job.operation_id)
    if schedule.resource_type == "cloud":
        backup_id = stable_id(job.operation_id)
        if not is_made:
            with job.write() as (tx, _):
                ITEMS.insert(tx, _item(job, backup_id))
        back_up_cloud(job.service, backup_id, lambda _: job.current())
    elif not is_made:
        while not _request(job):
            job.wait_for(lambda tx: _busy_source(tx, schedule))


@waiting_step
def await_result(job: ScheduleJob) -> None:
    if (schedule := job.current()).resource_type == "cloud":
        return

    def made(tx: Transaction) -> Resource | None:
        item = ITEMS.first(tx, schedule_id=job.id, operation_id=job.operation_id)
        return target_of(schedule).table.find(tx, item.id) if item else None

    job.wait_for(lambda tx: first_held([made(tx)]))
    with job.db.read() as tx:
        if (found := made(tx)) is None:
            raise DriverError(f"The {schedule.action} was deleted while it was being made.")
        if "error" in found.status:
            raise DriverError(f"The {schedule.action} failed. {found.fault or ''}".strip())


@step
def expire(job: ScheduleJob) -> None:
    _delete_expired(job, msgspec.convert(job.current().keep, Keep))
    with job.write() as (tx, schedule):
        LIFECYCLE.settle(tx, schedule, "active", last_success_at=tx.now, failures=0)


def _item(job: ScheduleJob, made_id: str) -> Item:
    return Item(id=made_id, schedule_id=job.id, operation_id=job.operation_id)


def _request(job: ScheduleJob) -> bool:
    """Ask for the snapshot or the backup. Return false, doing nothing, if the source is busy."""
    try:
        with job.write() as (tx, schedule):
            if source_of(tx, schedule) is None:
                noun = schedule.resource_type
                raise NotFound(f"The project no longer has the {noun}, so its schedule has ended.")
            if _busy_source(tx, schedule):
                return False
            name = f"{(schedule.name or 'scheduled')[:200]} {tx.now:%Y-%m-%d %H:%M:%S}"
            made = target_of(schedule).create(as_member(job.service, tx, schedule), schedule, name)
            ITEMS.insert(tx, _item(job, made.id))
            return True
    except SkerryError as error:
        with job.write() as (tx, schedule):
            if source := source_of(tx, schedule):
                _tell(tx, schedule, source, f"Its scheduled {schedule.action} failed. {error}")
            else:
                SCHEDULES.update(tx, schedule, enabled=False)
        raise


def _busy_source(tx: Transaction, schedule: Schedule) -> Resource | None:
    source = source_of(tx, schedule)
    is_busy = source and (source.operation_id or source.status in target_of(schedule).waits_for)
    return source if is_busy else None


def _delete_expired(job: ScheduleJob, keep: Keep | None) -> None:
    """Delete the items that have failed, and those that `keep` does not keep, if it is given."""
    with job.read() as (tx, schedule):
        items = ITEMS.all(tx, schedule_id=job.id)[::-1]
        statuses = {item.id: _status(tx, schedule, item) for item in items}
    whole = [item for item in items if statuses[item.id] == "available"]
    wanted = kept(keep, whole) if keep else {item.id for item in whole}
    for item in items:
        if item.id not in wanted and statuses[item.id] != "busy":
            _delete(job, item)


def _status(tx: Transaction, schedule: Schedule, item: Item) -> str:
    """Return "available", "busy" or "unusable"."""
    if schedule.resource_type == "cloud":
        is_whole = finished_copies(tx, backup_id=item.id, kind="records")
        return "available" if is_whole else "unusable"
    found = target_of(schedule).table.find(tx, item.id)
    if found is None or ("error" in found.status and not found.operation_id):
        return "unusable"
    return "available" if found.status == "available" and not found.operation_id else "busy"


def _delete(job: ScheduleJob, item: Item) -> None:
    """The item stays until its resource has gone, so a deletion that fails is tried again."""
    try:
        with job.write() as (tx, schedule):
            if schedule.resource_type == "cloud":
                discard(tx, item.id)
            else:
                target, own = (
                    target_of(schedule),
                    {"id": item.id, "project_id": schedule.project_id},
                )
                if target.table.first(tx, **own):
                    target.delete(as_member(job.service, tx, schedule), item.id)
                if target.table.first(tx, **own):
                    return
            ITEMS.delete_all(tx, id=item.id)
    except SkerryError as error:
        with job.write() as (tx, schedule):
            if source := source_of(tx, schedule):
                text = f"Its {schedule.action} {item.id} has expired, and stays for now. {error}"
                _tell(tx, schedule, source, text)


def _tell(tx: Transaction, schedule: Schedule, source: Resource, text: str) -> None:
    """Store a message where the clients of the source's service look for it."""
    noun = schedule.resource_type
    messages.create(tx, f"{noun}.schedule.run", noun, source, text)
