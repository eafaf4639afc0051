"""Replicas as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.shares.views import host_fields
from skerry.share.tables import ShareInstance


def replica_summary(instance: ShareInstance) -> Json:
    share = instance.share
    named = {"id": share.instance_id, "share_id": share.id}
    return named | {"status": share.status, "replica_state": instance.state}


def replica_view(call: ShareCall, instance: ShareInstance) -> Json:
    share = instance.share
    read_only = call.versioned(
        since=mv.READ_ONLY_INSTANCES, cast_rules_to_readonly=instance.is_read_only
    )
    return replica_summary(instance) | {
        "availability_zone": share.zone,
        "share_network_id": share.share_network_id,
        **timestamps(share),
        **call.versioned(since=mv.REPLICA_METADATA, metadata=share.instance_metadata),
        **call.for_admin(host_fields(call, share) | read_only),
    }
