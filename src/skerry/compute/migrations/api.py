"""The route that lists migrations: /os-migrations."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.migrations.views import migration_view
from skerry.compute.tables import MIGRATIONS
from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes

routes = Routes("/v2.1")


@routes.get("/os-migrations", allow=ADMIN)
def index(call: ComputeCall) -> Json:
    host = call.query.text("host")
    views = [
        migration_view(call, migration)
        for migration in reversed(MIGRATIONS.all(call.tx))
        if host in (None, migration.source, migration.destination)
    ]
    keys = ("status", "instance_uuid", "source_compute")
    return {"migrations": [view for view in views if call.query.matches(view, *keys)]}
