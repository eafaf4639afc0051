"""The route that shows a project's limits and usage."""

from skerry.core import quota
from skerry.core.fields import Json
from skerry.http.policy import READER
from skerry.http.routes import Routes
from skerry.image.api_common import ImageCall
from skerry.image.quotas.enforce import MIB, SIZES, usage

routes = Routes("/v2")


@routes.get("/info/usage", allow=READER)
def show(call: ImageCall) -> Json:
    limits = call.service.quota.limits(call.tx, quota.scope_of(call.caller.project_id))
    return {
        "usage": {
            name: {"limit": limits[name], "usage": used // MIB if name in SIZES else used}
            for name, used in usage(call.tx, call.caller.project_id).items()
        }
    }
