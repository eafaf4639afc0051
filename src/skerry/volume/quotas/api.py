"""The routes of quota sets, quota classes and limits."""

from skerry.core import quota
from skerry.core.fields import Json
from skerry.http.policy import READER
from skerry.http.quota_routes import add_routes
from skerry.http.quotas import in_detail, wanted
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.quotas import views
from skerry.volume.quotas.records import get_limits, get_usage, update_limits

routes = Routes("/v3")

_NOT_LIMITS = ("tenant_id", "id", "class_name", "skip_validation")  # An update may hold these too.


@routes.get("/os-quota-sets/{project_id}", allow=READER)
def show(call: VolumeCall, project_id: str) -> Json:
    limits: Json = get_limits(call, scope := _scope(call, project_id))
    if call.query.flag("usage"):
        limits = in_detail(limits, get_usage(call, scope))
    return {"quota_set": limits | {"id": project_id}}


@routes.get("/limits", allow=READER)
def show_limits(call: VolumeCall) -> Json:
    scope = _scope(call, call.query.text("project_id", since=mv.LIMITS_OF_PROJECT, ignored=True))
    absolute = views.absolute_limits(get_limits(call, scope), get_usage(call, scope))
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: VolumeCall, project_id: str | None) -> str:
    return quota.scope_of(call.caller.owner_for(project_id))


def _update(call: VolumeCall, scope: str, body: Json) -> None:
    update_limits(call, scope, wanted(body, get_limits(call, scope), _NOT_LIMITS))


add_routes(
    routes.add,
    "/os-",
    scope_of=_scope,
    limits=get_limits,
    change=_update,
    change_class=_update,
    reset_status=200,
)
