"""The route of a server's diagnostics."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.diagnostics.measure import measure_server
from skerry.compute.diagnostics.views import diagnostics_view, flat_diagnostics_view
from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes

routes = Routes("/v2.1")


@routes.get(f"{SERVER}/diagnostics", allow=ADMIN)
def show(call: ComputeCall, server_id: str) -> Json:
    render = diagnostics_view if call.at_least(mv.STANDARD_DIAGNOSTICS) else flat_diagnostics_view
    return render(measure_server(call, server_id))
