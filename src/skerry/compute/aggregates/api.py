"""The routes of /os-aggregates."""

from skerry.compute import microversions as mv
from skerry.compute.aggregates import records
from skerry.compute.aggregates.cache_images import WantedImages, cache_images
from skerry.compute.aggregates.records import AggregateChanges, Metadata, NewAggregate
from skerry.compute.aggregates.views import aggregate_view, new_aggregate_view
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.tables import AGGREGATES
from skerry.core.fields import Json, Name
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_ALL, _ONE = "/os-aggregates", "/os-aggregates/{aggregate_id}"


class HostName(Body):
    host: Name


class MetadataChanges(Body):
    metadata: Metadata


@routes.get(_ALL, allow=ADMIN)
def index(call: ComputeCall) -> Json:
    return {"aggregates": [aggregate_view(call, each) for each in AGGREGATES.all(call.tx)]}


@routes.post(_ALL, allow=ADMIN, envelope="aggregate")
def create(call: ComputeCall, body: NewAggregate) -> Json:
    return {"aggregate": new_aggregate_view(call, records.create_aggregate(call, body))}


@routes.get(_ONE, allow=ADMIN)
def show(call: ComputeCall, aggregate_id: str) -> Json:
    return {"aggregate": aggregate_view(call, records.get_aggregate(call.tx, aggregate_id))}


@routes.put(_ONE, allow=ADMIN, envelope="aggregate")
def update(call: ComputeCall, aggregate_id: str, body: AggregateChanges) -> Json:
    return {"aggregate": aggregate_view(call, records.update_aggregate(call, aggregate_id, body))}


@routes.delete(_ONE, allow=ADMIN)
def delete(call: ComputeCall, aggregate_id: str) -> None:
    records.delete_aggregate(call, aggregate_id)


@routes.action(_ONE, "add_host", allow=ADMIN, status=200)
def add_host(call: ComputeCall, aggregate_id: str, body: HostName) -> Json:
    return {"aggregate": aggregate_view(call, records.add_host(call, aggregate_id, body.host))}


@routes.action(_ONE, "remove_host", allow=ADMIN, status=200)
def remove_host(call: ComputeCall, aggregate_id: str, body: HostName) -> Json:
    return {"aggregate": aggregate_view(call, records.remove_host(call, aggregate_id, body.host))}


@routes.action(_ONE, "set_metadata", allow=ADMIN, status=200)
def set_metadata(call: ComputeCall, aggregate_id: str, body: MetadataChanges) -> Json:
    aggregate = records.set_aggregate_metadata(call, aggregate_id, body.metadata)
    return {"aggregate": aggregate_view(call, aggregate)}


@routes.post(f"{_ONE}/images", since=mv.IMAGE_CACHE, allow=ADMIN, envelope="cache", status=202)
def cache(call: ComputeCall, aggregate_id: str, body: WantedImages) -> None:
    cache_images(call, aggregate_id, body)
