from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.listing import MAX_PAGE
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.share import microversions as mv
from skerry.share import replicas
from skerry.share.api import export_locations
from skerry.share.api.common import NewStatus, ShareCall, require_version, times
from skerry.share.api.share_views import whereabouts
from skerry.share.tables import EXPORT_LOCATIONS, SHARES, ExportLocation

routes = Routes("/v2")
_REPLICA = "/share-replicas/{replica_id}"
_SINCE = mv.V2_11


class NewState(Struct):
    replica_state: str


@routes.get("/share-replicas", since=_SINCE, allow=READER)
def index(call: ShareCall) -> Json:
    return {"share_replicas": list(map(_summary, _listed(call)))}


@routes.get("/share-replicas/detail", since=_SINCE, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    return {"share_replicas": [_view(call, each) for each in _listed(call)]}


@routes.post("/share-replicas", since=_SINCE, allow=MEMBER, status=202, envelope="share_replica")
def create(call: ShareCall, body: replicas.NewReplica) -> Json:
    require_version(
        call, mv.V2_67, only_host=body.scheduler_hints and body.scheduler_hints.only_host
    )
    made = replicas.create(call, body, type_limits_zones=call.at_least(mv.V2_48))
    return {"share_replica": _view(call, made)}


@routes.get(_REPLICA, since=_SINCE, allow=READER)
def show(call: ShareCall, replica_id: str) -> Json:
    return {"share_replica": _view(call, replicas.get(call, replica_id))}


@routes.delete(_REPLICA, since=_SINCE, allow=MEMBER, status=202)
def delete(call: ShareCall, replica_id: str) -> None:
    replicas.delete(call, replicas.get(call, replica_id))


@routes.action(_REPLICA, "promote", since=_SINCE, allow=MEMBER)
def promote(call: ShareCall, replica_id: str) -> Reply:
    if (secondary := replicas.get(call, replica_id).replica) is None:
        return Reply(status=200)
    return Reply({"share_replica": _view(call, replicas.promote(call, secondary))})


@routes.action(_REPLICA, "resync", since=_SINCE, allow=ADMIN)
def resync(call: ShareCall, replica_id: str) -> Reply:
    if (secondary := replicas.get(call, replica_id).replica) is None:
        return Reply(status=200)
    replicas.resync(call, secondary)
    return Reply()


@routes.action(_REPLICA, "reset_status", since=_SINCE, allow=ADMIN)
def reset_status(call: ShareCall, replica_id: str, body: NewStatus) -> None:
    replicas.reset_status(call, replicas.get(call, replica_id), body.status)


@routes.action(_REPLICA, "reset_replica_state", since=_SINCE, allow=ADMIN)
def reset_state(call: ShareCall, replica_id: str, body: NewState) -> None:
    replicas.reset_state(call, replicas.get(call, replica_id), body.replica_state)


@routes.action(_REPLICA, "force_delete", since=_SINCE, allow=ADMIN)
def force_delete(call: ShareCall, replica_id: str) -> None:
    replicas.delete(call, replicas.get(call, replica_id), force=True)


@routes.get(f"{_REPLICA}/export-locations", since=mv.V2_47, allow=READER)
@routes.get(f"{_REPLICA}/export_locations", since=mv.V2_47, allow=READER)
def index_export_locations(call: ShareCall, replica_id: str) -> Json:
    instance = replicas.get(call, replica_id)
    found = EXPORT_LOCATIONS.all(call.tx, instance_id=replica_id)
    return {"export_locations": [_location(call, instance, each) for each in found]}


@routes.get(_REPLICA + "/export-locations/{location_id}", since=mv.V2_47, allow=READER)
@routes.get(_REPLICA + "/export_locations/{location_id}", since=mv.V2_47, allow=READER)
def show_export_location(call: ShareCall, replica_id: str, location_id: str) -> Json:
    instance = replicas.get(call, replica_id)
    location = export_locations.get(call, [replica_id], location_id)
    return {"export_location": _location(call, instance, location) | times(location)}


def _listed(call: ShareCall) -> list[replicas.Instance]:
    named = {"id": share_id} if (share_id := call.query.text("share_id")) else {}
    visible = call.caller.scope(SHARES, all_projects=True)
    owners = SHARES.all(call.tx, visible, SHARES.c.replication_type.is_not(None), **named)
    found = [each for each in replicas.instances(call.tx, owners) if each.state]
    return found[call.query.number("offset") :][: call.query.number("limit") or MAX_PAGE]


def _summary(instance: replicas.Instance) -> Json:
    share = instance.share
    named = {"id": share.instance_id, "share_id": share.id}
    return named | {"status": share.status, "replica_state": instance.state}


def _view(call: ShareCall, instance: replicas.Instance) -> Json:
    share = instance.share
    cast = call.versioned(since=mv.V2_30, cast_rules_to_readonly=instance.is_read_only)
    return _summary(instance) | {
        "availability_zone": share.zone,
        "share_network_id": share.share_network_id,
        **times(share),
        **call.for_admin(whereabouts(call, share) | cast),
    }


def _location(call: ShareCall, instance: replicas.Instance, location: ExportLocation) -> Json:
    """The blueprint spells the path with an underscore, and names the replica in each row."""
    as_blueprint = "/export_locations" in call.path
    return export_locations.view(call, location) | {
        "replica_state": instance.state,
        "availability_zone": instance.share.zone,
        **({"share_replica_id": location.instance_id} if as_blueprint else {}),
    }
