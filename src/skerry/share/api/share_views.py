from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share import rules
from skerry.share.api import export_locations
from skerry.share.api.common import ShareCall
from skerry.share.tables import REPLICAS, RULES, SHARE_TYPES, AccessRule, Group, Share

FEATURES_SINCE = {
    "snapshot_support": mv.V2_2,
    "create_share_from_snapshot_support": mv.V2_24,
    "revert_to_snapshot_support": mv.V2_27,
    "mount_snapshot_support": mv.V2_32,
}
_SINCE = FEATURES_SINCE | {
    "task_state": mv.V2_5,
    "share_type_name": mv.V2_6,
    "access_rules_status": mv.V2_10,
    "replication_type": mv.V2_11,
    "has_replicas": mv.V2_11,
    "user_id": mv.V2_16,
    "share_group_id": mv.V2_31,
    "source_share_group_snapshot_member_id": mv.V2_31,
    "progress": mv.V2_54,
}


def reply(call: ShareCall, share: Share) -> Json:
    return {"share": views(call, [share])[0]}


def views(call: ShareCall, rows: Sequence[Share]) -> list[Json]:
    type_names = SHARE_TYPES.names(call.tx, {share.type_id for share in rows})
    access = RULES.grouped(call.tx, "share_id", (share.id for share in rows))
    paths = export_locations.in_body(call, [share.instance_id for share in rows])
    others = REPLICAS.grouped(call.tx, "share_id", (s.id for s in rows if s.replication_type))
    replicated = {key for key, found in others.items() if any(not r.migration for r in found)}
    has_type_ids, is_admin = call.at_least(mv.V2_6), call.caller.is_admin
    found = []
    for share in rows:
        of_group, type_name = share.is_from_group_snapshot, type_names[share.type_id]
        view: Json = {
            "id": share.id,
            "name": share.name,
            "links": call.links("shares", share.id),
            "description": share.description,
            "status": share.status,
            "size": share.size,
            "share_proto": share.protocol,
            "availability_zone": share.zone,
            "project_id": share.project_id,
            "user_id": share.user_id,
            "snapshot_id": None if of_group else share.snapshot_id,
            "share_network_id": share.share_network_id,
            "metadata": share.metadata,
            "is_public": share.is_public,
            "created_at": to_microsecond(share.created_at),
            "volume_type": type_name,
            "share_type": share.type_id if has_type_ids else type_name,
            "share_type_name": type_name,
            "task_state": share.task_state,
            "access_rules_status": rules_status(call, access[share.id]),
            "replication_type": share.replication_type,
            "has_replicas": share.id in replicated,
            "share_group_id": share.group_id,
            "source_share_group_snapshot_member_id": share.snapshot_id if of_group else None,
            "progress": progress(share),
        }
        for feature in FEATURES_SINCE:
            view[feature] = feature in share.features
        view |= paths[share.instance_id]
        found.append(view | whereabouts(call, share) if is_admin else view)
    return call.narrowed(found, _SINCE)


def progress(share: Share) -> str | None:
    return None if share.status in ("creating", "error") else "100%"


def whereabouts(call: ShareCall, share: Share | Group) -> Json:
    return {
        "host": call.service.pools.host(share.pool) or "",
        "share_server_id": share.share_server_id if share.share_network_id else None,
    }


def rules_status(call: ShareCall, access: Sequence[AccessRule]) -> str:
    summary = rules.summary(access) if access else "active"
    return "out_of_sync" if summary == "syncing" and not call.at_least(mv.V2_28) else summary
