"""The routes of schedules."""

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.node.cloud import Cloud
from skerry.schedule import records
from skerry.schedule.records import NewSchedule, ScheduleChanges
from skerry.schedule.tables import SCHEDULES, Schedule
from skerry.schedule.views import schedule_views

routes = Routes("/v1")

_PATH = "/schedules/{schedule_id}"
_LISTING = Listing(
    SCHEDULES, ["name", "action", "resource_type", "resource_id", "status", "project_id"]
)


@routes.get("/schedules", allow=READER)
def index(call: Call[Cloud]) -> Json:
    whose = call.scope(SCHEDULES)
    if call.caller.is_admin:
        whose |= SCHEDULES.c.resource_type == "cloud"
    page = _LISTING.page(call, whose)
    return page.reply(call, "schedules", schedule_views(call.tx, page.rows))


@routes.post("/schedules", allow=MEMBER, status=201, envelope="schedule")
def create(call: Call[Cloud], body: NewSchedule) -> Json:
    return _reply(call, records.create_schedule(call.on(call.service.schedules), body))


@routes.get(_PATH, allow=READER)
def show(call: Call[Cloud], schedule_id: str) -> Json:
    return _reply(call, call.owned(SCHEDULES, schedule_id))


@routes.put(_PATH, allow=MEMBER, envelope="schedule")
def update(call: Call[Cloud], schedule_id: str, body: ScheduleChanges) -> Json:
    return _reply(call, records.update_schedule(call.on(call.service.schedules), schedule_id, body))


@routes.delete(_PATH, allow=MEMBER, status=204)
def delete(call: Call[Cloud], schedule_id: str) -> None:
    records.delete_schedule(call.on(call.service.schedules), schedule_id)


@routes.action(_PATH, "run", allow=MEMBER)
def run(call: Call[Cloud], schedule_id: str) -> None:
    """Run a schedule now. Its next run stays when it was."""
    records.run_now(call.on(call.service.schedules), schedule_id)


def _reply(call: Call[Cloud], schedule: Schedule) -> Json:
    return {"schedule": schedule_views(call.tx, [schedule])[0]}
