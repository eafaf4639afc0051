"""Schedules, which take snapshots and backups at an interval."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    Moment,
    Ref,
    Status,
    field,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel

_SCHEDULES = "/skerry/v1/schedules"
_ACTIONS = {"snapshot": "Snapshot", "backup": "Backup"}
_UNITS = {"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_KEPT = {
    "last": "Keep the last",
    "hourly": "Keep one an hour, for hours",
    "daily": "Keep one a day, for days",
    "weekly": "Keep one a week, for weeks",
}
_MOST_SHOWN = 20
_ACTION = Field("action", "Make a", "radio", forms.labelled(_ACTIONS), default="snapshot")


def _interval(seconds: int) -> str:
    unit = next(unit for unit, length in _UNITS.items() if seconds % length == 0)
    return f"{seconds // _UNITS[unit]}{unit}"


def _timing(schedule: Json) -> list[Field]:
    keep = schedule.get("keep", {"last": 7})
    return [
        replace(forms.name_field(), default=schedule.get("name") or ""),
        Field(
            "interval",
            "Every",
            required=True,
            default=_interval(schedule.get("interval", _UNITS["d"])),
            hint="Such as 15m, 6h, 1d or 2w.",
            error_phrases=["interval"],
        ),
        *(
            Field(
                f"keep.{key}",
                label,
                "number",
                default=str(keep.get(key) or ""),
                error_phrases=["keep"],
            )
            for key, label in _KEPT.items()
        ),
    ]


def _new_schedule(blank: Item) -> list[Field]:
    sources = [Option(noun, f"A {noun}", tags=["resource"]) for noun in ("share", "volume")]
    sources += [Option("cloud", "The cloud's records")] if blank.api.caller.is_admin else []
    return [
        Field("resource_type", "Of", "radio", sources, default="share", is_checked=False),
        *(
            Field(
                noun,
                noun.capitalize(),
                "select",
                Picker(f"{noun}s"),
                required=True,
                only_with=("resource_type", noun),
            )
            for noun in ("share", "volume")
        ),
        replace(_ACTION, only_with=("resource_type", "resource")),
        *_timing({}),
    ]


def _body(values: Json, source_id: str | None) -> Json:
    """A scheduled backup must not make a share read-only behind its users' backs."""
    action = values.get("action", "backup")
    is_live = (values["resource_type"], action) == ("share", "backup")
    return {"keep": {}, **values, "action": action, "resource_id": source_id, "live": is_live}


def _new_body(_: Item, values: Json) -> Json:
    source_id = values.pop(values["resource_type"], None)
    return _body(values, source_id)


def of(noun: str) -> Action:
    return Action(
        "schedule",
        "Add schedule",
        Request("POST", _SCHEDULES, "schedule"),
        lambda _: [_ACTION, *_timing({})],
        body=lambda source, values: _body(values | {"resource_type": noun}, source["id"]),
        is_minor=True,
    )


def panel(source: Item) -> Panel:
    return Panel(
        "Schedules",
        "",
        SCHEDULES.slug,
        {"resource_id": source["id"], "all_tenants": 1},
        omit=["Of"],
    )


def _source(schedule: Item) -> Ref | str:
    noun = schedule["resource_type"]
    return "The cloud" if noun == "cloud" else Ref(f"{noun}s", schedule["resource_id"])


def _status(schedule: Item) -> Status:
    if schedule["fault"]:
        return Status("failed")
    return Status(schedule["status"] if schedule["enabled"] else "paused")


def _panels(schedule: Item) -> list[Panel]:
    slug = f"{schedule['resource_type']}-{schedule['action']}s"
    made = schedule["made"]
    rows = [(Ref(slug, each),) for each in made[::-1][:_MOST_SHOWN]]
    title = "What it keeps" + (
        f": the last {len(rows)} of {len(made)}" if len(made) > len(rows) else ""
    )
    return [Panel(title, "It has made nothing yet.", headings=("Name",), rows=rows)]


def _switch(name: str, *, enabled: bool) -> Action:
    return Action(
        name,
        name.capitalize(),
        Request("PUT", _SCHEDULES + "/{id}", "schedule"),
        when=lambda schedule: schedule["enabled"] != enabled,
        body=lambda *_: {"enabled": enabled},
    )


SCHEDULES = Kind(
    "schedules",
    "schedule",
    _SCHEDULES,
    {
        "Makes": field("action", _ACTIONS.get),
        "Of": _source,
        "Every": field("interval", _interval),
        "Last success": field("last_success_at", Moment),
        "Next run": lambda schedule: schedule["enabled"] and Moment(schedule["next_run_at"]),
    },
    about="Snapshots and backups that are made at an interval, and deleted when they are old.",
    empty="Create one for each share and volume that you would miss.",
    listed_at="",
    sorts={"Name": "name", "Makes": "action"},
    label=lambda schedule: schedule["name"] or f"Schedule {schedule['id'][:8]}",
    status=_status,
    facts={
        "Keeps": lambda schedule: ", ".join(
            f"{count} {key}" for key, count in schedule["keep"].items() if count
        )
    },
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create schedule",
            Request("POST", _SCHEDULES, "schedule"),
            _new_schedule,
            body=_new_body,
            makes="schedules",
        )
    ],
    actions=[
        Action("run", "Run now", action_on(_SCHEDULES, "run")),
        _switch("pause", enabled=False),
        _switch("resume", enabled=True),
        Action(
            "edit",
            "Edit",
            Request("PUT", _SCHEDULES + "/{id}", "schedule"),
            _timing,
            about="If you keep fewer, the next run deletes the others for good.",
            body=lambda _, values: {"name": None, "keep": {}} | values,
        ),
        actions.deletion(_SCHEDULES, "schedule", "It makes no more. What it has made stays."),
    ],
)
