"""The routes of /os-hypervisors."""

from collections.abc import Sequence

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, ComputeCall
from skerry.compute.hypervisors.views import (
    hypervisor_detail_views,
    hypervisor_views,
    statistics_view,
    uptime_view,
    with_servers,
)
from skerry.compute.services.views import find_view
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.http.listing import MAX_PAGE
from skerry.http.policy import ADMIN
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_ALL, _ONE = "/os-hypervisors", "/os-hypervisors/{hypervisor}"
_PATTERN = "hypervisor_hostname_pattern"
_OF_LIST = KnownParameters(mv.SERVICE_UUIDS, [*PAGING, _PATTERN, "with_servers"])
_OF_ONE = KnownParameters(mv.SERVICE_UUIDS, ["with_servers"])


@routes.get(_ALL, allow=ADMIN, only=_OF_LIST)
def index(call: ComputeCall) -> Json:
    views, links = _page(call)
    return {"hypervisors": _as_asked(call, views), **links}


@routes.get(f"{_ALL}/detail", allow=ADMIN, only=_OF_LIST)
def index_in_detail(call: ComputeCall) -> Json:
    views, links = _page(call)
    return {"hypervisors": _as_asked(call, hypervisor_detail_views(call, views)), **links}


@routes.get(f"{_ALL}/statistics", until=mv.NO_HYPERVISOR_STATISTICS, allow=ADMIN)
def show_statistics(call: ComputeCall) -> Json:
    return {"hypervisor_statistics": statistics_view(call)}


@routes.get(_ONE, allow=ADMIN, only=_OF_ONE)
def show(call: ComputeCall, hypervisor: str) -> Json:
    (view,) = _as_asked(call, hypervisor_detail_views(call, [_find(call, hypervisor)]))
    return {"hypervisor": view}


@routes.get(f"{_ONE}/uptime", until=mv.NO_HYPERVISOR_STATISTICS, allow=ADMIN)
def show_uptime(call: ComputeCall, hypervisor: str) -> Json:
    return {"hypervisor": uptime_view(call, _find(call, hypervisor))}


@routes.get(f"{_ONE}/search", until=mv.SERVICE_UUIDS, allow=ADMIN)
def search(call: ComputeCall, hypervisor: str) -> Json:
    return {"hypervisors": _matching(call, hypervisor)}


@routes.get(f"{_ONE}/servers", until=mv.SERVICE_UUIDS, allow=ADMIN)
def index_servers(call: ComputeCall, hypervisor: str) -> Json:
    return {"hypervisors": with_servers(call, _matching(call, hypervisor))}


def _find(call: ComputeCall, hypervisor_id: str) -> Json:
    return find_view(call, hypervisor_views(call), hypervisor_id, "hypervisor")


def _matching(call: ComputeCall, part: str) -> list[Json]:
    if not (found := [v for v in hypervisor_views(call) if part in v["hypervisor_hostname"]]):
        raise NotFound(f"No hypervisor has '{part}' in its name.")
    return found


def _as_asked(call: ComputeCall, views: Sequence[Json]) -> Sequence[Json]:
    wanted = call.query.flag("with_servers", since=mv.SERVICE_UUIDS, ignored=True)
    return with_servers(call, views) if wanted else views


def _page(call: ComputeCall) -> tuple[list[Json], Json]:
    """Return the hypervisors of one page, and the link to the next if there is one."""
    query, views = call.query, hypervisor_views(call)
    if not call.at_least(mv.HYPERVISOR_PAGES):
        return views, {}
    limit, marker = query.number("limit"), query.text("marker")
    if (part := query.text(_PATTERN, since=mv.SERVICE_UUIDS, ignored=True)) is not None:
        if limit is not None or marker:
            raise Invalid(f"'{_PATTERN}' cannot be combined with 'limit' or 'marker'.")
        return _matching(call, part), {}
    ids = [str(view["id"]) for view in views]
    if marker and marker not in ids:
        raise Invalid(f"The marker {marker} could not be found.")
    rest = views[ids.index(marker) + 1 :] if marker else views
    page = rest[: MAX_PAGE if limit is None else limit]
    if len(page) in (0, len(rest)):
        return page, {}
    href = call.root + call.path_after(str(page[-1]["id"]))
    return page, {"hypervisors_links": [{"rel": "next", "href": href}]}
