"""Use over time, as a cell. plot.html draws it."""

from dataclasses import dataclass
from datetime import date, datetime

from skerry.core.fields import Json
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import amount_of_bytes
from skerry.dashboard.kinds import Panel

_OUTLOOKS = {
    "too_few_samples": "There is no forecast yet: it needs six samples that span a day.",
    "not_growing": "Its use is not growing.",
    "not_within_five_years": "It grows by {growth} a day, and would not fill within five years.",
    "fills": "It grows by {growth} a day, and at that rate would be full on {day}.",
    "full": "It is full.",
}
_SOON_DAYS = 30


@dataclass(frozen=True)
class Plot:
    usage: Json  # As /skerry/v1/usage gives it, with at least one sample.

    @property
    def top(self) -> int:
        """The bytes at the upper edge: the size, unless the line would then lie flat below it."""
        most = max(each["used_bytes"] for each in self.usage["samples"])
        above = 1 << int(max(most * 1.1, 1 << 19)).bit_length()
        return int(max(most, min(above, self.usage["total_bytes"] or above)))

    @property
    def points(self) -> list[tuple[float, float]]:
        """In percent, from the upper left corner."""
        samples, top = self.usage["samples"], self.top
        times = [datetime.fromisoformat(each["at"]) for each in samples]
        span = times[-1] - times[0]
        across = [100 * ((at - times[0]) / span) if span else 100 for at in times]
        down = [100 - 100 * each["used_bytes"] / top for each in samples]
        return [(round(x, 2), round(y, 2)) for x, y in zip(across, down, strict=True)]

    @property
    def use(self) -> str:
        used, total = self.usage["samples"][-1]["used_bytes"], self.usage["total_bytes"]
        return amount_of_bytes(used) + (f" of {amount_of_bytes(total)}" if total else "")

    @property
    def course(self) -> str:
        """What the line shows, for those who cannot see it."""
        first, last = (
            f"{amount_of_bytes(each['used_bytes'])} on {_day(each['at'])}"
            for each in (self.usage["samples"][0], self.usage["samples"][-1])
        )
        return f"Use went from {first} to {last}."

    @property
    def outlook(self) -> str:
        forecast = self.usage["forecast"]
        growth = amount_of_bytes(forecast["bytes_per_day"] or 0)
        day = forecast["full_on"] and _day(forecast["full_on"])
        return _OUTLOOKS[forecast["outlook"]].format(growth=growth, day=day)

    @property
    def is_urgent(self) -> bool:
        forecast, today = self.usage["forecast"], self.usage["samples"][-1]["at"][:10]
        if not forecast["full_on"]:
            return bool(forecast["outlook"] == "full")
        left = date.fromisoformat(forecast["full_on"]) - date.fromisoformat(today)
        return left.days <= _SOON_DAYS


def plot_of(usage: Json | None) -> Plot | None:
    return Plot(usage) if usage and usage["samples"] else None


def share_panel(share: Item) -> Panel:
    """It is left out for a share that has no sample, such as a simulated one."""
    usage = share.api.find(f"/skerry/v1/usage/shares/{share['id']}")
    return Panel("Use over time", "", content=plot_of(usage))


def _day(text: str) -> str:
    day = date.fromisoformat(text[:10])
    return f"{day.day} {day:%B %Y}"
