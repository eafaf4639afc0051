"""Aggregates as JSON."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall, number_of
from skerry.compute.tables import Aggregate
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def new_aggregate_view(call: ComputeCall, aggregate: Aggregate) -> Json:
    has_changed = aggregate.updated_at != aggregate.created_at
    return {
        "id": number_of(aggregate),
        "name": aggregate.name,
        "availability_zone": aggregate.zone,
        "created_at": to_microsecond(aggregate.created_at),
        "updated_at": to_microsecond(aggregate.updated_at) if has_changed else None,
        "deleted": False,
        "deleted_at": None,
        **call.versioned(since=mv.AGGREGATE_UUID, uuid=aggregate.id),
    }


def aggregate_view(call: ComputeCall, aggregate: Aggregate) -> Json:
    contents = {"hosts": aggregate.hosts, "metadata": aggregate.metadata}
    return new_aggregate_view(call, aggregate) | contents
