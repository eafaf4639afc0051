"""Creating, changing and deleting aggregates. No change may move a guest to another zone."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from skerry.compute.api_common import Body, number_of
from skerry.compute.service import ComputeContext
from skerry.compute.tables import AGGREGATES, GUESTS, ZONE_KEY, Aggregate
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, translate_error
from skerry.core.fields import Name, Text

Metadata = dict[Name, Text | None]  # None removes a key.
TrimmedName = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"^\S(.*\S)?\Z")]


class AggregateChanges(Body, kw_only=True):
    name: TrimmedName | UnsetType = UNSET
    availability_zone: TrimmedName | UnsetType | None = UNSET


class NewAggregate(Body):
    name: TrimmedName
    availability_zone: TrimmedName | None = None


def get_aggregate(tx: Transaction, aggregate_id: str) -> Aggregate:
    if not aggregate_id.removeprefix("-").isdecimal():
        raise Invalid(f"The id of an aggregate is an integer, and '{aggregate_id}' is not one.")
    for aggregate in AGGREGATES.all(tx):
        if str(number_of(aggregate)) == aggregate_id:
            return aggregate
    raise AGGREGATES.not_found(aggregate_id)


def create_aggregate(ctx: ComputeContext, new: NewAggregate) -> Aggregate:
    _require_free_name(ctx.tx, new.name)
    metadata = _merged({}, {ZONE_KEY: new.availability_zone} if new.availability_zone else {})
    return AGGREGATES.insert(ctx.tx, Aggregate(name=new.name, metadata=metadata))


def update_aggregate(ctx: ComputeContext, aggregate_id: str, body: AggregateChanges) -> Aggregate:
    if body == AggregateChanges():
        raise Invalid("An update needs a 'name' or an 'availability_zone'.")
    aggregate = get_aggregate(ctx.tx, aggregate_id)
    if body.name not in (UNSET, aggregate.name):
        _require_free_name(ctx.tx, str(body.name))
        aggregate = AGGREGATES.update(ctx.tx, aggregate, name=body.name)
    if body.availability_zone is UNSET:
        return aggregate
    return set_aggregate_metadata(ctx, aggregate_id, {ZONE_KEY: body.availability_zone})


def set_aggregate_metadata(ctx: ComputeContext, aggregate_id: str, items: Metadata) -> Aggregate:
    aggregate = get_aggregate(ctx.tx, aggregate_id)
    with translate_error(Conflict, Invalid):
        return _change(ctx, aggregate, metadata=_merged(aggregate.metadata, items))


def add_host(ctx: ComputeContext, aggregate_id: str, host: str) -> Aggregate:
    if host not in ctx.service.hosts:
        raise NotFound(f"There is no compute host '{host}'.")
    if host in (aggregate := get_aggregate(ctx.tx, aggregate_id)).hosts:
        raise Conflict(f"The aggregate {aggregate.name} already has the host {host}.")
    return _change(ctx, aggregate, hosts=[*aggregate.hosts, host])


def remove_host(ctx: ComputeContext, aggregate_id: str, host: str) -> Aggregate:
    if host not in (aggregate := get_aggregate(ctx.tx, aggregate_id)).hosts:
        raise NotFound(f"The aggregate {aggregate.name} has no host {host}.")
    return _change(ctx, aggregate, hosts=[each for each in aggregate.hosts if each != host])


def delete_aggregate(ctx: ComputeContext, aggregate_id: str) -> None:
    if (aggregate := get_aggregate(ctx.tx, aggregate_id)).hosts:
        raise Invalid(f"The aggregate {aggregate.name} still has {', '.join(aggregate.hosts)}.")
    AGGREGATES.delete(ctx.tx, aggregate)


def _require_free_name(tx: Transaction, name: str) -> None:
    if AGGREGATES.first(tx, name=name):
        raise Conflict(f"An aggregate with the name '{name}' already exists.")


def _merged(metadata: Mapping[str, str], items: Mapping[str, str | None]) -> dict[str, str]:
    if (zone := items.get(ZONE_KEY)) is not None and (not zone or ":" in zone):
        raise Invalid("An 'availability_zone' cannot be empty, or hold a colon.")
    return {key: value for key, value in {**metadata, **items}.items() if value is not None}


def _change(ctx: ComputeContext, aggregate: Aggregate, **changes: object) -> Aggregate:
    """Store a change, unless it gives a host two zones, or another zone while it has guests."""
    tx, before = ctx.tx, ctx.service.zones_by_host(ctx.tx)
    aggregate = AGGREGATES.update(tx, aggregate, **changes)
    for other in AGGREGATES.all(tx) if aggregate.zone else ():
        if other.zone not in (None, aggregate.zone) and (
            both := {*other.hosts} & {*aggregate.hosts}
        ):
            raise Conflict(f"The aggregate {other.name} puts {min(both)} in the zone {other.zone}.")
    for host, zone in ctx.service.zones_by_host(tx).items():
        if zone != before.get(host, zone) and GUESTS.first(tx, host=host):
            raise Conflict(
                f"The host {host} has servers, so it cannot move from the zone {before[host]} "
                f"to {zone}. Move them away first."
            )
    return aggregate
