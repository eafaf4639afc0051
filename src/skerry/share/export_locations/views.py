"""Export locations as JSON. Shares, replicas and snapshots each show other fields."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.tables import ExportLocation, ShareInstance


def share_location_view(call: ShareCall, location: ExportLocation) -> Json:
    return {
        "id": location.id,
        "path": location.path,
        **call.versioned(since=mv.PREFERRED_EXPORT_LOCATION, preferred=location.preferred),
        **call.versioned(since=mv.EXPORT_LOCATION_METADATA, metadata=location.metadata),
        **call.for_admin({"share_instance_id": location.instance_id, "is_admin_only": False}),
    }


def replica_location_view(
    call: ShareCall, instance: ShareInstance, location: ExportLocation
) -> Json:
    """Render a replica's export location.

    Manila's blueprint spelt the URL with an underscore, and named the replica in each row. A
    request to that URL gets that field.
    """
    as_blueprint = "/export_locations" in call.path
    return share_location_view(call, location) | {
        "replica_state": instance.state,
        "availability_zone": instance.share.zone,
        **({"share_replica_id": location.instance_id} if as_blueprint else {}),
    }


def snapshot_location_view(call: ShareCall, location: ExportLocation) -> Json:
    for_admin = {"share_snapshot_instance_id": location.instance_id, "is_admin_only": False}
    links = call.links("share_snapshot_export_locations", location.id)
    return {"id": location.id, "path": location.path, "links": links, **call.for_admin(for_admin)}
