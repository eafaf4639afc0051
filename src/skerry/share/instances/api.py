"""The routes of share instances."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import SHARE_PATH, NewStatus, ShareCall, renamed_action
from skerry.share.instances.lookup import get_instance
from skerry.share.instances.views import instance_views
from skerry.share.replicas.delete import delete_replica
from skerry.share.replicas.reset_status import reset_instance_status
from skerry.share.shares.delete import delete_share
from skerry.share.tables import EXPORT_LOCATIONS, SHARES, instances_of

routes = Routes("/v2")

_INSTANCE = "/share_instances/{instance_id}"


@routes.get("/share_instances", since=mv.SHARE_INSTANCES, allow=ADMIN)
def index(call: ShareCall) -> Json:
    is_in_bin = call.query.flag("is_soft_deleted", since=mv.RECYCLE_BIN, ignored=True)
    shares = [share for share in SHARES.all(call.tx) if bool(share.purge_at) == is_in_bin]
    found = instances_of(call.tx, shares)
    for name in ("id", "path"):
        text = call.query.text(
            f"export_location_{name}", since=mv.EXPORT_LOCATION_FILTERS, ignored=True
        )
        if text:
            exported = EXPORT_LOCATIONS.all(call.tx, EXPORT_LOCATIONS.c[name] == text)
            ids = {location.instance_id for location in exported}
            found = [each for each in found if each.share.instance_id in ids]
    return {"share_instances": instance_views(call, found)}


@routes.get(f"{SHARE_PATH}/instances", since=mv.SHARE_INSTANCES, allow=ADMIN)
def index_of_share(call: ShareCall, share_id: str) -> Json:
    found = instances_of(call.tx, [call.owned(SHARES, share_id)])
    return {"share_instances": instance_views(call, found)}


@routes.get(_INSTANCE, since=mv.SHARE_INSTANCES, allow=ADMIN)
def show(call: ShareCall, instance_id: str) -> Json:
    return {"share_instance": instance_views(call, [get_instance(call, instance_id)])[0]}


@renamed_action(routes, _INSTANCE, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    reset_instance_status(call, get_instance(call, instance_id), body.status)


@renamed_action(routes, _INSTANCE, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, instance_id: str) -> None:
    if (instance := get_instance(call, instance_id)).replica:
        delete_replica(call, instance, force=True)
    else:
        delete_share(call, instance.share.id, force=True)
