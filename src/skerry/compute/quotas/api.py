"""The routes of /os-quota-sets and /os-quota-class-sets."""

from collections.abc import Callable
from typing import Any

from skerry.compute import microversions as mv
from skerry.compute.quotas.views import at_version
from skerry.compute.tables import KEY_PAIRS
from skerry.core import quota
from skerry.core.fields import Json, boolean
from skerry.http import quotas
from skerry.http.call import Call
from skerry.http.policy import READER
from skerry.http.quota_routes import Limited, add_routes
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

QuotaCall = Call[Limited]  # The service is built from the limits, so these routes cannot import it.

_SET = "/os-quota-sets/{project_id}"
_OF_USER = KnownParameters(mv.STRICT_REQUESTS, ["user_id"])


@routes.get(_SET, allow=READER, only=_OF_USER)
def show(call: QuotaCall, project_id: str) -> Json:
    return {"quota_set": _limits(call, _scope(call, project_id)) | {"id": project_id}}


@routes.get(f"{_SET}/detail", allow=READER, only=_OF_USER)
def show_in_detail(call: QuotaCall, project_id: str) -> Json:
    used = call.service.quota.usage(call.tx, scope := _scope(call, project_id))
    used["key_pairs"] = KEY_PAIRS.count(call.tx, user_id=call.query.text("user_id"))
    return {"quota_set": quotas.in_detail(_limits(call, scope), used) | {"id": project_id}}


def _scope(call: QuotaCall, project_id: str) -> str:
    user = {"user": user_id} if (user_id := call.query.text("user_id")) else {}
    return quota.scope_of(call.caller.owner_for(project_id), **user)


def _limits(call: QuotaCall, scope: str) -> Json:
    until = mv.GROUP_QUOTA_CLASSES if "/os-quota-class-sets/" in call.path else mv.NO_PROXIES
    return at_version(call, call.service.quota.limits(call.tx, scope), until)


def _change(call: QuotaCall, scope: str, body: Json) -> None:
    wanted = quotas.wanted(body, _limits(call, quota.DEFAULTS), ["force"])
    if not boolean(body.get("force", False), "force"):
        quotas.require_above_use(wanted, call.service.quota.usage(call.tx, scope))
    call.service.quota.override(call.tx, scope, wanted)


def _change_class(call: QuotaCall, scope: str, body: Json) -> None:
    call.service.quota.override(call.tx, scope, quotas.wanted(body, _limits(call, quota.DEFAULTS)))


def _add(method: str, path: str, **options: Any) -> Callable[[Any], Any]:
    if path == _SET:
        options["only"] = _OF_USER
    return routes.add(method, path, **options)


add_routes(
    _add, "/os-", scope_of=_scope, limits=_limits, change=_change, change_class=_change_class
)
