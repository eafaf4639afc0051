from functools import partial

from skerry.core import quota
from skerry.core.errors import Invalid
from skerry.core.fields import Json, boolean
from skerry.core.quota import UNLIMITED
from skerry.http import quotas
from skerry.http.quota_routes import add_routes
from skerry.http.routes import READER, Routes
from skerry.share import microversions as mv
from skerry.share.api.common import ShareCall, renamed
from skerry.share.tables import SHARE_TYPES

routes = Routes("/v2")

_SET = "/quota-sets/{project_id}"
_SINCE = {
    "share_groups": mv.V2_40,
    "share_group_snapshots": mv.V2_40,
    "share_replicas": mv.V2_53,
    "replica_gigabytes": mv.V2_53,
    "per_share_gigabytes": mv.V2_62,
}
_NOT_BY_TYPE = ("share_networks", "share_groups", "share_group_snapshots")
_NOT_LIMITS = ("tenant_id", "id", "force", "share_type")
_IN_LIMITS = {
    "shares": "Shares",
    "gigabytes": "ShareGigabytes",
    "snapshots": "ShareSnapshots",
    "snapshot_gigabytes": "SnapshotGigabytes",
    "share_networks": "ShareNetworks",
    "share_replicas": "ShareReplicas",
    "replica_gigabytes": "ReplicaGigabytes",
    "share_groups": "ShareGroups",
    "share_group_snapshots": "ShareGroupSnapshots",
}


@renamed(routes, "GET", _SET, allow=READER)
def show(call: ShareCall, project_id: str) -> Json:
    return {"quota_set": _limits(call, _scope(call, project_id)) | {"id": project_id}}


@routes.get(f"{_SET}/detail", since=mv.V2_25, allow=READER)
def show_in_detail(call: ShareCall, project_id: str) -> Json:
    scope = _scope(call, project_id)
    used = call.service.quota.usage(call.tx, scope)
    return {"quota_set": quotas.in_detail(_limits(call, scope), used) | {"id": project_id}}


@routes.get("/limits", allow=READER)
def show_limits(call: ShareCall) -> Json:
    scope = quota.scope_of(call.caller.project_id)
    used = call.service.quota.usage(call.tx, scope)
    absolute: Json = {}
    for name, limit in _limits(call, scope).items():
        if (word := _IN_LIMITS.get(name)) and ("Group" not in word or call.at_least(mv.V2_58)):
            absolute |= {f"maxTotal{word}": limit, f"total{word}Used": used[name]}
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: ShareCall, project_id: str) -> str:
    call.caller.owner_for(project_id)
    user_id, share_type = call.query.text("user_id"), call.query.text("share_type")
    if share_type and not call.at_least(mv.V2_39):
        raise Invalid("Quotas by 'share_type' need API version 2.39.")
    if user_id and share_type:
        raise Invalid("Give 'user_id' or 'share_type', not both.")
    if share_type:
        return quota.scope_of(project_id, type=SHARE_TYPES.get(call.tx, call.caller, share_type).id)
    return quota.scope_of(project_id, user=user_id) if user_id else quota.scope_of(project_id)


def _limits(call: ShareCall, scope: str) -> Json:
    return {
        name: limit
        for name, limit in call.service.quota.limits(call.tx, scope).items()
        if call.at_least(_SINCE.get(name, mv.V2_0))
        and not ("/type:" in scope and name in _NOT_BY_TYPE)
    }


def _change(call: ShareCall, scope: str, body: Json) -> None:
    wanted = _wanted(call, scope, body)
    if not boolean(body.get("force") or False, "force"):
        quotas.require_above_use(wanted, call.service.quota.usage(call.tx, scope))
        _require_within_project(call, scope, wanted)
    call.service.quota.override(call.tx, scope, wanted)


def _change_class(call: ShareCall, scope: str, body: Json) -> None:
    call.service.quota.override(call.tx, scope, _wanted(call, scope, body | {"class_name": None}))


def _wanted(call: ShareCall, scope: str, body: Json) -> dict[str, int]:
    given = {name: value for name, value in body.items() if value is not None}
    return quotas.wanted(given, _limits(call, scope), _NOT_LIMITS)


def _require_within_project(call: ShareCall, scope: str, wanted: dict[str, int]) -> None:
    project, within, _ = scope.partition("/")
    ceilings = call.service.quota.limits(call.tx, project) if within else {}
    for name, limit in wanted.items():
        ceiling = ceilings.get(name, UNLIMITED)
        if ceiling != UNLIMITED and not 0 <= limit <= ceiling:
            raise Invalid(f"The project may have {ceiling} {name}, so {limit} needs 'force'.")


add_routes(
    partial(renamed, routes),
    "/",
    scope_of=_scope,
    limits=_limits,
    change=_change,
    change_class=_change_class,
    class_reader=READER,
)
