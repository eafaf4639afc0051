"""The routes of /os-simple-tenant-usage."""

from itertools import groupby

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, ComputeCall
from skerry.compute.tables import ALL_SERVERS, Server
from skerry.compute.usage.views import Period, usage_view
from skerry.core.clock import as_utc
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.listing import Listing, Page
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_USAGE = "/os-simple-tenant-usage"
_LISTING = Listing(ALL_SERVERS, ["project_id"], order="project_id:asc")
_OF_ONE = KnownParameters(mv.STRICT_REQUESTS, [*PAGING, "start", "end"])
_OF_ALL = KnownParameters(mv.STRICT_REQUESTS, [*_OF_ONE.names, "detailed"])


@routes.get(_USAGE, allow=ADMIN, only=_OF_ALL)
def index(call: ComputeCall) -> Json:
    period, detailed = _period(call), call.query.flag("detailed")
    page = _servers(call, period)
    views = [
        usage_view(list(servers), period, call.tx.now, detailed=detailed)
        for _, servers in groupby(page.rows, lambda server: server.project_id)
    ]
    return page.reply(call, "tenant_usages", views)


@routes.get(_USAGE + "/{project_id}", allow=READER, only=_OF_ONE)
def show(call: ComputeCall, project_id: str) -> Json:
    own, period = ALL_SERVERS.c.project_id == call.caller.owner_for(project_id), _period(call)
    page = _servers(call, period, own)
    view = usage_view(page.rows, period, call.tx.now, detailed=True) if page.rows else {}
    return {"tenant_usage": view} | page.links(call, "tenant_usage_links")


def _period(call: ComputeCall) -> Period:
    """Either end is by default the present, and the period stops there at the latest."""
    now, start, end = call.tx.now, call.query.text("start"), call.query.text("end")
    period = Period(as_utc(start) if start else now, as_utc(end) if end else now)
    if (start or end) and period.start >= period.stop:
        raise Invalid("'start' must be earlier than 'end'.")
    return Period(period.start, min(period.stop, now))


def _servers(call: ComputeCall, period: Period, *where: Condition) -> Page[Server]:
    """Return the servers that existed in a period. Before there were pages, that is all."""
    c = ALL_SERVERS.c
    had_not_ended = c.terminated_at.is_(None) | (c.terminated_at > period.start)
    existed = (c.launched_at < period.stop, had_not_ended)
    if call.at_least(mv.USAGE_PAGES):
        return _LISTING.page(call, *where, narrowed=existed)
    everything = ALL_SERVERS.select(*where, *existed).order_by(c.project_id, c.id)
    rows = ALL_SERVERS.query(call.tx, everything)
    return Page(rows, None, lambda: len(rows))
