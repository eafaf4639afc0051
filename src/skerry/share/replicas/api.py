"""The routes of replicas."""

from skerry.core.fields import Json
from skerry.http.call import Reply
from skerry.http.listing import MAX_PAGE
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall
from skerry.share.metadata import add_metadata_routes
from skerry.share.replicas.create import NewReplica, create_replica
from skerry.share.replicas.delete import delete_replica
from skerry.share.replicas.lookup import get_replica
from skerry.share.replicas.promote import Promotion, promote_replica
from skerry.share.replicas.reset_status import NewState, reset_instance_status, reset_replica_state
from skerry.share.replicas.sync import resync_replica
from skerry.share.replicas.update import set_replica_metadata
from skerry.share.replicas.views import replica_summary, replica_view
from skerry.share.tables import SHARES, ShareInstance, instances_of

routes = Routes("/v2")

_REPLICA = "/share-replicas/{replica_id}"


@routes.get("/share-replicas", since=mv.REPLICAS, allow=READER)
def index(call: ShareCall) -> Json:
    return {"share_replicas": list(map(replica_summary, _page(call)))}


@routes.get("/share-replicas/detail", since=mv.REPLICAS, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    return {"share_replicas": [replica_view(call, each) for each in _page(call)]}


@routes.post(
    "/share-replicas", since=mv.REPLICAS, allow=MEMBER, status=202, envelope="share_replica"
)
def create(call: ShareCall, body: NewReplica) -> Json:
    replica = create_replica(call, body, check_type_zones=call.at_least(mv.TYPE_ZONES))
    return {"share_replica": replica_view(call, replica)}


@routes.get(_REPLICA, since=mv.REPLICAS, allow=READER)
def show(call: ShareCall, replica_id: str) -> Json:
    return {"share_replica": replica_view(call, get_replica(call, replica_id))}


@routes.delete(_REPLICA, since=mv.REPLICAS, allow=MEMBER, status=202)
def delete(call: ShareCall, replica_id: str) -> None:
    delete_replica(call, get_replica(call, replica_id))


@routes.action(_REPLICA, "promote", since=mv.REPLICAS, allow=MEMBER)
def promote(call: ShareCall, replica_id: str, body: Promotion | None) -> Reply:
    if (secondary := get_replica(call, replica_id).replica) is None:
        return Reply(status=200)
    promoted = promote_replica(call, secondary, body.quiesce_wait_time if body else None)
    return Reply({"share_replica": replica_view(call, promoted)})


@routes.action(_REPLICA, "resync", since=mv.REPLICAS, allow=ADMIN)
def resync(call: ShareCall, replica_id: str) -> Reply:
    if (secondary := get_replica(call, replica_id).replica) is None:
        return Reply(status=200)
    resync_replica(call, secondary)
    return Reply()


@routes.action(_REPLICA, "reset_status", since=mv.REPLICAS, allow=ADMIN)
def reset_status(call: ShareCall, replica_id: str, body: NewStatus) -> None:
    reset_instance_status(call, get_replica(call, replica_id), body.status)


@routes.action(_REPLICA, "reset_replica_state", since=mv.REPLICAS, allow=ADMIN)
def reset_state(call: ShareCall, replica_id: str, body: NewState) -> None:
    reset_replica_state(call, get_replica(call, replica_id), body.replica_state)


@routes.action(_REPLICA, "force_delete", since=mv.REPLICAS, allow=ADMIN)
def force_delete(call: ShareCall, replica_id: str) -> None:
    delete_replica(call, get_replica(call, replica_id), force=True)


add_metadata_routes(
    routes,
    _REPLICA,
    lambda call, replica_id: get_replica(call, replica_id).share.instance_metadata,
    set_replica_metadata,
    since=mv.REPLICA_METADATA,
)


def _page(call: ShareCall) -> list[ShareInstance]:
    named = {"id": share_id} if (share_id := call.query.text("share_id")) else {}
    visible = call.caller.scope(SHARES, all_projects=True)
    owners = SHARES.all(call.tx, visible, SHARES.c.replication_type.is_not(None), **named)
    found = [each for each in instances_of(call.tx, owners) if each.state]
    return found[call.query.number("offset") :][: call.query.number("limit") or MAX_PAGE]
