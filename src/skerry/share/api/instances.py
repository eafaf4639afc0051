"""The instances of shares, for administrators."""

from collections.abc import Sequence

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share import replicas, shares
from skerry.share.api import export_locations
from skerry.share.api.common import NewStatus, ShareCall, renamed_action
from skerry.share.api.share_views import progress, rules_status, whereabouts
from skerry.share.api.shares import SHARE
from skerry.share.tables import EXPORT_LOCATIONS, RULES, SHARES

routes = Routes("/v2")
_INSTANCE = "/share_instances/{instance_id}"


@routes.get("/share_instances", since=mv.V2_3, allow=ADMIN)
def index(call: ShareCall) -> Json:
    found = replicas.instances(call.tx, SHARES.all(call.tx))
    for name in ("id", "path") if call.at_least(mv.V2_35) else ():
        if text := call.query.text(f"export_location_{name}"):
            exported = EXPORT_LOCATIONS.all(call.tx, EXPORT_LOCATIONS.c[name] == text)
            ids = {location.instance_id for location in exported}
            found = [each for each in found if each.share.instance_id in ids]
    return {"share_instances": _views(call, found)}


@routes.get(f"{SHARE}/instances", since=mv.V2_3, allow=ADMIN)
def index_of_share(call: ShareCall, share_id: str) -> Json:
    found = replicas.instances(call.tx, [call.owned(SHARES, share_id)])
    return {"share_instances": _views(call, found)}


@routes.get(_INSTANCE, since=mv.V2_3, allow=ADMIN)
def show(call: ShareCall, instance_id: str) -> Json:
    return {"share_instance": _views(call, [_get(call, instance_id)])[0]}


@renamed_action(routes, _INSTANCE, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    replicas.reset_status(call, _get(call, instance_id), body.status)


@renamed_action(routes, _INSTANCE, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, instance_id: str) -> None:
    if (instance := _get(call, instance_id)).replica:
        replicas.delete(call, instance, force=True)
    else:
        shares.delete(call, instance.share.id, force=True)


@routes.get(f"{_INSTANCE}/export_locations", since=mv.V2_9, allow=ADMIN)
def index_export_locations(call: ShareCall, instance_id: str) -> Json:
    return export_locations.index(call, [_get(call, instance_id).share.instance_id])


@routes.get(_INSTANCE + "/export_locations/{location_id}", since=mv.V2_9, allow=ADMIN)
def show_export_location(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return export_locations.show(call, [_get(call, instance_id).share.instance_id], location_id)


def _get(call: ShareCall, instance_id: str) -> replicas.Instance:
    if (instance := replicas.find_instance(call.tx, instance_id)) is None:
        raise NotFound(f"Share instance {instance_id} could not be found.")
    return instance


def _views(call: ShareCall, rows: Sequence[replicas.Instance]) -> list[Json]:
    access = RULES.grouped(call.tx, "share_id", (each.share.id for each in rows))
    paths = export_locations.in_body(call, [each.share.instance_id for each in rows])
    return [
        {
            "id": share.instance_id,
            "share_id": share.id,
            "status": share.status,
            "availability_zone": share.zone,
            "share_network_id": share.share_network_id,
            "created_at": to_microsecond(share.created_at),
            **whereabouts(call, share),
            **paths[share.instance_id],
            **call.versioned(
                since=mv.V2_10, access_rules_status=rules_status(call, access[share.id])
            ),
            **call.versioned(since=mv.V2_11, replica_state=instance.state),
            **call.versioned(since=mv.V2_22, share_type_id=share.type_id),
            **call.versioned(since=mv.V2_30, cast_rules_to_readonly=instance.is_read_only),
            **call.versioned(since=mv.V2_54, progress=progress(share)),
        }
        for instance in rows
        for share in [instance.share]
    ]
