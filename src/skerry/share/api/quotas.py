from skerry.core import quota
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Limit, boolean
from skerry.core.quota import UNLIMITED
from skerry.http import bodies
from skerry.http.routes import ADMIN, READER, Routes
from skerry.share.api.common import ShareCall, renamed
from skerry.share.tables import SHARE_TYPES

routes = Routes("/v2")

_SET = "/quota-sets/{project_id}"
_SINCE = {
    "share_groups": "2.40",
    "share_group_snapshots": "2.40",
    "share_replicas": "2.53",
    "replica_gigabytes": "2.53",
    "per_share_gigabytes": "2.62",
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


@routes.get(f"{_SET}/detail", since="2.25", allow=READER)
def show_in_detail(call: ShareCall, project_id: str) -> Json:
    scope = _scope(call, project_id)
    used = call.service.quota.usage(call.tx, scope)
    detail = {
        name: {"limit": limit, "in_use": used[name], "reserved": 0}
        for name, limit in _limits(call, scope).items()
    }
    return {"quota_set": detail | {"id": project_id}}


@renamed(routes, "GET", f"{_SET}/defaults", allow=READER)
def show_defaults(call: ShareCall, project_id: str) -> Json:
    return {"quota_set": _limits(call, quota.DEFAULTS) | {"id": project_id}}


@renamed(routes, "PUT", _SET, allow=ADMIN, envelope="quota_set")
def update(call: ShareCall, project_id: str, body: Json) -> Json:
    scope = _scope(call, project_id)
    wanted = _wanted(call, scope, body)
    if not boolean(body.get("force") or False, "force"):
        _require_sensible(call, scope, wanted)
    call.service.quota.override(call.tx, scope, wanted)
    return {"quota_set": _limits(call, scope)}


@renamed(routes, "DELETE", _SET, allow=ADMIN, status=202)
def reset(call: ShareCall, project_id: str) -> None:
    call.service.quota.reset(call.tx, _scope(call, project_id))


@renamed(routes, "GET", "/quota-class-sets/{name}", allow=READER)
def show_class(call: ShareCall, name: str) -> Json:
    return {"quota_class_set": _limits(call, f"class:{name}") | {"id": name}}


@renamed(routes, "PUT", "/quota-class-sets/{name}", allow=ADMIN, envelope="quota_class_set")
def update_class(call: ShareCall, name: str, body: Json) -> Json:
    scope = f"class:{name}"
    given = {key: value for key, value in body.items() if key != "class_name"}
    call.service.quota.override(call.tx, scope, _wanted(call, scope, given))
    return {"quota_class_set": _limits(call, scope)}


@routes.get("/limits", allow=READER)
def show_limits(call: ShareCall) -> Json:
    scope = quota.scope_of(call.caller.project_id)
    used = call.service.quota.usage(call.tx, scope)
    absolute: Json = {}
    for name, limit in _limits(call, scope).items():
        if (word := _IN_LIMITS.get(name)) and ("Group" not in word or call.at_least("2.58")):
            absolute |= {f"maxTotal{word}": limit, f"total{word}Used": used[name]}
    return {"limits": {"rate": [], "absolute": absolute}}


def _scope(call: ShareCall, project_id: str) -> str:
    call.caller.owner_for(project_id)
    user_id, share_type = call.query.text("user_id"), call.query.text("share_type")
    if share_type and not call.at_least("2.39"):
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
        if call.at_least(_SINCE.get(name, "2.0"))
        and not ("/type:" in scope and name in _NOT_BY_TYPE)
    }


def _wanted(call: ShareCall, scope: str, body: Json) -> dict[str, int]:
    given = {k: v for k, v in body.items() if k not in _NOT_LIMITS and v is not None}
    known = _limits(call, scope)
    if unknown := sorted(given.keys() - known.keys()):
        raise Invalid(f"There is no quota '{unknown[0]}' here. These are: {', '.join(known)}.")
    return {name: bodies.convert(given, Limit, name) for name in given}


def _require_sensible(call: ShareCall, scope: str, wanted: dict[str, int]) -> None:
    used = call.service.quota.usage(call.tx, scope)
    project, within, _ = scope.partition("/")
    ceilings = call.service.quota.limits(call.tx, project) if within else {}
    for name, limit in wanted.items():
        if limit != UNLIMITED and limit < used[name]:
            raise Invalid(f"{used[name]} {name} are in use, so a limit of {limit} needs 'force'.")
        ceiling = ceilings.get(name, UNLIMITED)
        if ceiling != UNLIMITED and not 0 <= limit <= ceiling:
            raise Invalid(f"The project may have {ceiling} {name}, so {limit} needs 'force'.")
