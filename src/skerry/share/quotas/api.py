"""The routes of quota sets, quota classes and limits."""

from functools import partial

from skerry.core import quota
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http import quotas
from skerry.http.policy import READER
from skerry.http.quota_routes import add_routes
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, renamed_route
from skerry.share.quotas.update import update_quota_class, update_quota_set
from skerry.share.quotas.views import absolute_limits_view, quota_set_view
from skerry.share.tables import SHARE_TYPES

routes = Routes("/v2")

_QUOTA_SET = "/quota-sets/{project_id}"


@renamed_route(routes, "GET", _QUOTA_SET, allow=READER)
def show(call: ShareCall, project_id: str) -> Json:
    return {"quota_set": quota_set_view(call, _scope(call, project_id)) | {"id": project_id}}


@routes.get(f"{_QUOTA_SET}/detail", since=mv.QUOTA_DETAIL, allow=READER)
def show_in_detail(call: ShareCall, project_id: str) -> Json:
    scope = _scope(call, project_id)
    used = call.service.quota.usage(call.tx, scope)
    return {"quota_set": quotas.in_detail(quota_set_view(call, scope), used) | {"id": project_id}}


@routes.get("/limits", allow=READER)
def show_limits(call: ShareCall) -> Json:
    absolute = absolute_limits_view(call, quota.scope_of(call.caller.project_id))
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: ShareCall, project_id: str) -> str:
    """Return whose quotas a request is about: a project's, or those of one user or type in it."""
    call.caller.owner_for(project_id)
    user_id = call.query.text("user_id")
    share_type = call.query.text("share_type", since=mv.TYPE_QUOTAS)
    if user_id and share_type:
        raise Invalid("Give 'user_id' or 'share_type', not both.")
    if share_type:
        return quota.scope_of(project_id, type=SHARE_TYPES.get(call.tx, call.caller, share_type).id)
    return quota.scope_of(project_id, user=user_id) if user_id else quota.scope_of(project_id)


add_routes(
    partial(renamed_route, routes),
    "/",
    scope_of=_scope,
    limits=quota_set_view,
    change=update_quota_set,
    change_class=update_quota_class,
    class_reader=READER,
)
