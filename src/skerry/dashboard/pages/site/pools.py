"""The page of pools, each with its use over time."""

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.kinds import Standalone
from skerry.dashboard.plots import Plot, plot_of

_USAGE = "/skerry/v1/usage/pools"


def with_plots(api: ApiClient) -> list[tuple[Json, Plot | None]]:
    return [(each, plot_of(each)) for each in api.all(_USAGE)] if api.may("GET", _USAGE) else []


POOLS = Standalone("pools", "Pools", _USAGE, lambda asked: {"pools": with_plots(asked.api)})
