"""Zones and what is in them, the project's quota, and what has happened lately."""

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.pages import history, quota
from skerry.dashboard.pages.site import pools

_EVENTS_SHOWN, _FAILURES_SHOWN = 8, 5


def context(api: ApiClient) -> Json:
    status = api.get("/skerry/v1/status")
    return {
        "status": status,
        "filling": [(x, plot) for x, plot in pools.with_plots(api) if plot and plot.is_urgent],
        "quota": quota.of_project(api),
        "own_quota": quota.of_user(api),
        "holders": quota.held_by_failures(api),
        "running": list(map(history.running, status["operations"][:_EVENTS_SHOWN])),
        "events": history.events(api, _EVENTS_SHOWN),
        "failed": history.failures(api, _FAILURES_SHOWN),
    }
