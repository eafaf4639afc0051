"""The routes of snapshot instances."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall
from skerry.share.snapshot_instances.lookup import (
    SnapshotInstance,
    all_snapshot_instances,
    get_snapshot_instance,
)
from skerry.share.snapshot_instances.views import snapshot_instance_summary, snapshot_instance_view
from skerry.share.tables import SNAPSHOT_LIFECYCLE

routes = Routes("/v2")

_INSTANCE = "/snapshot-instances/{instance_id}"


@routes.get("/snapshot-instances", since=mv.SNAPSHOT_INSTANCES, allow=ADMIN)
def index(call: ShareCall) -> Json:
    return {"snapshot_instances": list(map(snapshot_instance_summary, _matching(call)))}


@routes.get("/snapshot-instances/detail", since=mv.SNAPSHOT_INSTANCES, allow=ADMIN)
def index_in_detail(call: ShareCall) -> Json:
    return {"snapshot_instances": list(map(snapshot_instance_view, _matching(call)))}


@routes.get(_INSTANCE, since=mv.SNAPSHOT_INSTANCES, allow=ADMIN)
def show(call: ShareCall, instance_id: str) -> Json:
    instance = get_snapshot_instance(call.tx, instance_id)
    return {"snapshot_instance": snapshot_instance_view(instance)}


@routes.action(_INSTANCE, "reset_status", since=mv.SNAPSHOT_INSTANCES, allow=ADMIN)
def reset_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    snapshot = get_snapshot_instance(call.tx, instance_id).snapshot
    SNAPSHOT_LIFECYCLE.reset(call.tx, snapshot, body.status)


def _matching(call: ShareCall) -> list[SnapshotInstance]:
    wanted = call.query.text("snapshot_id")
    return [each for each in all_snapshot_instances(call.tx) if wanted in (None, each.snapshot.id)]
