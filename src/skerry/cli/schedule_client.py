"""What `skerry schedule` does, as a client of the public API."""

import math
from pathlib import Path

from skerry.cli import printing, sign_in
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json

_COLLECTIONS = {
    "share": "/share/v2/shares",
    "volume": "/volume/v3/volumes",
    "schedule": "/skerry/v1/schedules",
}
_SCHEDULES = _COLLECTIONS["schedule"]
_UNITS = {"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_HEADING = ["id", "name", "makes", "of", "every", "keeps", "status", "last success", "next run"]


class ScheduleClient:
    def __init__(self, state_dir: Path | None, cloud: str) -> None:
        self._api = sign_in.client(state_dir, cloud)

    def create(self, kind: str, resource: str | None, keep: dict[str, int], fields: Json) -> None:
        if kind != "cloud":
            if not resource:
                raise Invalid(f"Name the {kind}.")
            resource = self._id_of(kind, resource)
        fields = fields | {"resource_type": kind, "resource_id": resource}
        print(self._api.post(_SCHEDULES, schedule=_given(keep, fields))["id"])

    def index(self, *, as_json: bool) -> None:
        found: list[Json] = []
        while page := self._page(found[-1]["id"] if found else ""):
            found += page
        if as_json:
            printing.as_json({"schedules": found})
            return
        printing.lines(printing.columns([_HEADING, *map(_row, found)]))
        printing.lines(f"{each['id']}: {each['fault']}" for each in found if each["fault"])

    def change(self, schedule: str, keep: dict[str, int], fields: Json) -> None:
        if not (changes := _given(keep, fields)):
            raise Invalid("Say what to change.")
        self._api.request("PUT", self._path(schedule), json={"schedule": changes})

    def run(self, schedule: str) -> None:
        self._api.post(f"{(path := self._path(schedule))}/action", run=None)
        print(self._api.wait(path, "active", timeout=math.inf)["made"][-1])

    def delete(self, schedule: str) -> None:
        self._api.request("DELETE", self._path(schedule))

    def _page(self, marker: str) -> list[Json]:
        reply = self._api.request("GET", _SCHEDULES, params={"all_tenants": 1, "marker": marker})
        return list(reply.json()["schedules"])

    def _path(self, schedule: str) -> str:
        return f"{_SCHEDULES}/{self._id_of('schedule', schedule)}"

    def _id_of(self, noun: str, reference: str) -> str:
        for key in ("id", "name"):
            query = {key: reference, "all_tenants": "1"}
            found = self._api.request("GET", _COLLECTIONS[noun], params=query).json()[f"{noun}s"]
            if len(ids := [each["id"] for each in found if each[key] == reference]) > 1:
                raise Invalid(f"Several {noun}s are named '{reference}': {', '.join(ids)}.")
            if ids:
                return str(ids[0])
        raise NotFound(f"There is no {noun} '{reference}'.")


def _given(keep: dict[str, int], fields: Json) -> Json:
    fields = fields | {"keep": keep if any(keep.values()) else None}
    return {name: value for name, value in fields.items() if value is not None}


def _row(schedule: Json) -> list[str]:
    seconds = schedule["interval"]
    every = next(f"{seconds // size}{unit}" for unit, size in _UNITS.items() if not seconds % size)
    times = (schedule["last_success_at"], schedule["enabled"] and schedule["next_run_at"])
    return [
        schedule["id"],
        schedule["name"] or "-",
        schedule["action"],
        f"{schedule['resource_type']} {schedule['resource_id'] or ''}".strip(),
        every,
        ", ".join(f"{count} {period}" for period, count in schedule["keep"].items() if count),
        schedule["status"] if schedule["enabled"] else "disabled",
        *(time[:19] + "Z" if time else "-" for time in times),
    ]
