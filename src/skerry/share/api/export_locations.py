"""Export locations, as shares, snapshots and their instances show them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.share import microversions as mv
from skerry.share.api.common import ShareCall, times
from skerry.share.tables import EXPORT_LOCATIONS, ExportLocation


def index(call: ShareCall, instance_ids: Sequence[str]) -> Json:
    found = EXPORT_LOCATIONS.all(call.tx, EXPORT_LOCATIONS.c.instance_id.in_(instance_ids))
    return {"export_locations": [view(call, location) for location in found]}


def show(call: ShareCall, instance_ids: Sequence[str], location_id: str) -> Json:
    location = get(call, instance_ids, location_id)
    return {"export_location": view(call, location) | times(location)}


def get(call: ShareCall, instance_ids: Sequence[str], location_id: str) -> ExportLocation:
    location = EXPORT_LOCATIONS.find(call.tx, location_id)
    if location and location.instance_id in instance_ids:
        return location
    raise EXPORT_LOCATIONS.not_found(location_id)


def view(call: ShareCall, location: ExportLocation) -> Json:
    return {
        "id": location.id,
        "path": location.path,
        **call.versioned(since=mv.V2_14, preferred=location.preferred),
        **call.for_admin({"share_instance_id": location.instance_id, "is_admin_only": False}),
    }


def in_body(call: ShareCall, instance_ids: Sequence[str]) -> dict[str, Json]:
    """Return the fields that a share or an instance had before they got their own URL."""
    if call.at_least(mv.V2_9):
        return {instance_id: {} for instance_id in instance_ids}
    return {
        instance_id: {
            "export_location": found[0].path if found else None,
            "export_locations": [location.path for location in found],
        }
        for instance_id, found in EXPORT_LOCATIONS.grouped(
            call.tx, "instance_id", instance_ids
        ).items()
    }


def filters(instance_id: sa.Column[Any]) -> dict[str, Filter]:
    def by(column: sa.Column[Any]) -> Filter:
        exported = sa.select(EXPORT_LOCATIONS.c.instance_id)
        return lambda text: instance_id.in_(exported.where(column == text))

    return {f"export_location_{name}": by(EXPORT_LOCATIONS.c[name]) for name in ("id", "path")}
