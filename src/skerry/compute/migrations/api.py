"""The route that lists migrations: /os-migrations."""

import sqlalchemy as sa

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, ComputeCall, changed_within
from skerry.compute.migrations.views import migration_view
from skerry.compute.tables import MIGRATIONS
from skerry.core.fields import Json, boolean
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.policy import MANAGER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_COLUMNS = MIGRATIONS.c
_FILTERS: dict[str, filters.Filter] = {
    "host": lambda host: (_COLUMNS.source == host) | (_COLUMNS.destination == host),
    "hidden": lambda text: sa.false() if boolean(text, "hidden") else sa.true(),  # None is.
    "status": filters.equals(_COLUMNS.status),
    "instance_uuid": filters.equals(_COLUMNS.server_id),
    "source_compute": filters.equals(_COLUMNS.source),
    "migration_type": filters.equals(_COLUMNS.kind),
}
_OWNERS = {name: filters.equals(_COLUMNS[name]) for name in ("user_id", "project_id")}
_LISTING = Listing(MIGRATIONS, [], _FILTERS | _OWNERS, link_when_full=True)
_PARAMETERS = KnownParameters(
    mv.MIGRATION_PAGES,
    [*_FILTERS, *PAGING, "changes-since"],
    {"changes-before": mv.CHANGES_BEFORE} | dict.fromkeys(_OWNERS, mv.MIGRATION_OWNER),
)


@routes.get("/os-migrations", allow=MANAGER, only=_PARAMETERS)
def index(call: ComputeCall) -> Json:
    """A manager must name their own project, and may not probe for the names of hosts."""
    visible: list[Condition] = []
    if not call.caller.is_admin:
        if call.query.values.get("project_id") != [call.caller.project_id]:
            call.caller.require_admin("list migrations without their own 'project_id'")
        if call.query.values.keys() & {"host", "source_compute"}:
            call.caller.require_admin("filter migrations by a host")
        visible.append(_COLUMNS.project_id == call.caller.project_id)
    if call.at_least(mv.MIGRATION_PAGES):
        page = _LISTING.page(call, *visible, narrowed=changed_within(call, _COLUMNS.updated_at))
        return page.reply(call, "migrations", [migration_view(call, each) for each in page.rows])
    asked = ((_LISTING.filters.get(name), values) for name, values in call.query.values.items())
    matching = (sa.or_(*map(condition, values)) for condition, values in asked if condition)
    found = reversed(MIGRATIONS.all(call.tx, *visible, *matching))
    return {"migrations": [migration_view(call, each) for each in found]}
