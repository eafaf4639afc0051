"""The routes that list and show the export locations of each kind of resource."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import SHARE_PATH, SNAPSHOT_PATH, ShareCall, timestamps
from skerry.share.export_locations.lookup import (
    active_snapshot_instance_id,
    export_locations_of,
    get_export_location,
    share_instance_ids,
)
from skerry.share.export_locations.metadata import PREFERRED, read_metadata, write_metadata
from skerry.share.export_locations.views import (
    replica_location_view,
    share_location_view,
    snapshot_location_view,
)
from skerry.share.instances.lookup import get_instance
from skerry.share.metadata import add_metadata_routes
from skerry.share.replicas.lookup import get_replica
from skerry.share.snapshot_instances.lookup import get_snapshot_instance

routes = Routes("/v2")

_OF_SHARE = f"{SHARE_PATH}/export_locations"
_OF_INSTANCE = "/share_instances/{instance_id}/export_locations"
_OF_REPLICA = "/share-replicas/{replica_id}/export-locations"
_OF_REPLICA_IN_BLUEPRINT = "/share-replicas/{replica_id}/export_locations"
_OF_SNAPSHOT = f"{SNAPSHOT_PATH}/export-locations"
_OF_SNAPSHOT_INSTANCE = "/snapshot-instances/{instance_id}/export-locations"
_ONE = "/{location_id}"


@routes.get(_OF_SHARE, since=mv.EXPORT_LOCATIONS, allow=READER)
def index_of_share(call: ShareCall, share_id: str) -> Json:
    return _share_locations(call, _instances_of_share(call, share_id))


@routes.get(_OF_SHARE + _ONE, since=mv.EXPORT_LOCATIONS, allow=READER)
def show_of_share(call: ShareCall, share_id: str, location_id: str) -> Json:
    return _share_location(call, _instances_of_share(call, share_id), location_id)


add_metadata_routes(
    routes,
    _OF_SHARE + _ONE,
    read_metadata,
    write_metadata,
    since=mv.EXPORT_LOCATION_METADATA,
    admin_keys=[PREFERRED],
)


@routes.get(_OF_INSTANCE, since=mv.EXPORT_LOCATIONS, allow=ADMIN)
def index_of_instance(call: ShareCall, instance_id: str) -> Json:
    return _share_locations(call, [get_instance(call, instance_id).share.instance_id])


@routes.get(_OF_INSTANCE + _ONE, since=mv.EXPORT_LOCATIONS, allow=ADMIN)
def show_of_instance(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return _share_location(call, [get_instance(call, instance_id).share.instance_id], location_id)


@routes.get(_OF_REPLICA, since=mv.REPLICA_EXPORT_LOCATIONS, allow=READER)
@routes.get(_OF_REPLICA_IN_BLUEPRINT, since=mv.REPLICA_EXPORT_LOCATIONS, allow=READER)
def index_of_replica(call: ShareCall, replica_id: str) -> Json:
    replica = get_replica(call, replica_id)
    found = export_locations_of(call.tx, [replica_id])
    return {"export_locations": [replica_location_view(call, replica, each) for each in found]}


@routes.get(_OF_REPLICA + _ONE, since=mv.REPLICA_EXPORT_LOCATIONS, allow=READER)
@routes.get(_OF_REPLICA_IN_BLUEPRINT + _ONE, since=mv.REPLICA_EXPORT_LOCATIONS, allow=READER)
def show_of_replica(call: ShareCall, replica_id: str, location_id: str) -> Json:
    replica = get_replica(call, replica_id)
    location = get_export_location(call.tx, [replica_id], location_id)
    return {
        "export_location": replica_location_view(call, replica, location) | timestamps(location)
    }


@routes.get(_OF_SNAPSHOT, since=mv.MOUNTABLE_SNAPSHOTS, allow=READER)
def index_of_snapshot(call: ShareCall, snapshot_id: str) -> Json:
    return _snapshot_locations(call, active_snapshot_instance_id(call, snapshot_id))


@routes.get(_OF_SNAPSHOT + _ONE, since=mv.MOUNTABLE_SNAPSHOTS, allow=READER)
def show_of_snapshot(call: ShareCall, snapshot_id: str, location_id: str) -> Json:
    return _snapshot_location(call, active_snapshot_instance_id(call, snapshot_id), location_id)


@routes.get(_OF_SNAPSHOT_INSTANCE, since=mv.MOUNTABLE_SNAPSHOTS, allow=ADMIN)
def index_of_snapshot_instance(call: ShareCall, instance_id: str) -> Json:
    return _snapshot_locations(call, get_snapshot_instance(call.tx, instance_id).id)


@routes.get(_OF_SNAPSHOT_INSTANCE + _ONE, since=mv.MOUNTABLE_SNAPSHOTS, allow=ADMIN)
def show_of_snapshot_instance(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return _snapshot_location(call, get_snapshot_instance(call.tx, instance_id).id, location_id)


def _instances_of_share(call: ShareCall, share_id: str) -> list[str]:
    with_replicas = not call.at_least(mv.REPLICA_EXPORT_LOCATIONS)
    return share_instance_ids(call, share_id, with_replicas=with_replicas)


def _share_locations(call: ShareCall, instance_ids: Sequence[str]) -> Json:
    found = export_locations_of(call.tx, instance_ids)
    return {"export_locations": [share_location_view(call, location) for location in found]}


def _share_location(call: ShareCall, instance_ids: Sequence[str], location_id: str) -> Json:
    location = get_export_location(call.tx, instance_ids, location_id)
    return {"export_location": share_location_view(call, location) | timestamps(location)}


def _snapshot_locations(call: ShareCall, instance_id: str) -> Json:
    found = export_locations_of(call.tx, [instance_id])
    views = [snapshot_location_view(call, location) for location in found]
    return {"share_snapshot_export_locations": views}


def _snapshot_location(call: ShareCall, instance_id: str, location_id: str) -> Json:
    location = get_export_location(call.tx, [instance_id], location_id)
    view = snapshot_location_view(call, location) | timestamps(location)
    return {"share_snapshot_export_location": view}
