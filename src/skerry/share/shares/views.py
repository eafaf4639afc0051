"""Shares as JSON, and the fields that their instances, replicas and groups show too."""

from collections.abc import Container, Sequence
from functools import cache, partial

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.extra_specs import INHERITS_ACCESS
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    REPLICAS,
    RULES,
    SHARE_TYPES,
    AccessRule,
    Group,
    Share,
)


def share_reply(call: ShareCall, share: Share) -> Json:
    return {"share": share_views(call, [share])[0]}


def share_views(call: ShareCall, rows: Sequence[Share]) -> list[Json]:
    """Render shares, with one query for each related table however many there are."""
    type_names = SHARE_TYPES.names(call.tx, {share.type_id for share in rows})
    rules = RULES.grouped(call.tx, "share_id", (share.id for share in rows))
    paths = inline_export_locations(call, [share.instance_id for share in rows])
    others = REPLICAS.grouped(call.tx, "share_id", (s.id for s in rows if s.replication_type))
    replicated = {key for key, found in others.items() if any(not r.migration for r in found)}
    has_type_ids, is_admin = call.at_least(mv.SHARE_TYPE_ID), call.caller.is_admin
    features = cache(partial(feature_fields, call))  # Shares of one type have the same.
    views = []
    for share in rows:
        from_group, type_name = share.is_from_group_snapshot, type_names[share.type_id]
        view = {
            "id": share.id,
            "name": share.name,
            "links": call.links("shares", share.id),
            "description": share.description,
            "status": share.status,
            "size": share.size,
            "share_proto": share.protocol,
            "availability_zone": share.zone,
            "project_id": share.project_id,
            "snapshot_id": None if from_group else share.snapshot_id,
            "share_network_id": share.share_network_id,
            "metadata": share.metadata,
            "is_public": share.is_public,
            "created_at": to_microsecond(share.created_at),
            "volume_type": type_name,
            "share_type": share.type_id if has_type_ids else type_name,
            **call.versioned(since=mv.SHARE_TASK_STATE, task_state=share.task_state),
            **call.versioned(since=mv.SHARE_TYPE_ID, share_type_name=type_name),
            **call.versioned(
                since=mv.ACCESS_RULES_STATUS,
                access_rules_status=access_rules_status(call, rules[share.id]),
            ),
            **call.versioned(
                since=mv.REPLICAS,
                replication_type=share.replication_type,
                has_replicas=share.id in replicated,
            ),
            **call.versioned(since=mv.SHARE_USER_ID, user_id=share.user_id),
            **call.versioned(
                since=mv.SHARE_GROUPS,
                share_group_id=share.group_id,
                source_share_group_snapshot_member_id=share.snapshot_id if from_group else None,
            ),
            **call.versioned(since=mv.SHARE_PROGRESS, progress=creation_progress(share)),
            **call.versioned(
                since=mv.RECYCLE_BIN,
                is_soft_deleted=share.purge_at is not None,
                scheduled_to_be_deleted_at=share.purge_at and to_microsecond(share.purge_at),
            ),
            **call.versioned(since=mv.ENCRYPTION_KEY_REF, encryption_key_ref=None),
            **call.versioned(since=mv.BACKUPS, source_backup_id=share.source_backup_id),
            **features(tuple(share.features)),
            **paths[share.instance_id],
            **({"other_clients": share.other_clients} if share.other_clients else {}),
        }
        views.append(view | host_fields(call, share) if is_admin else view)
    return views


def feature_fields(call: ShareCall, enabled: Container[str]) -> Json:
    """Return whether each optional feature is enabled, of those that the microversion knows."""
    return {
        **call.versioned(
            since=mv.OPTIONAL_SNAPSHOTS, snapshot_support="snapshot_support" in enabled
        ),
        **call.versioned(
            since=mv.SHARE_FROM_SNAPSHOT_SPEC,
            create_share_from_snapshot_support="create_share_from_snapshot_support" in enabled,
        ),
        **call.versioned(
            since=mv.REVERT_TO_SNAPSHOT,
            revert_to_snapshot_support="revert_to_snapshot_support" in enabled,
        ),
        **call.versioned(
            since=mv.MOUNTABLE_SNAPSHOTS, mount_snapshot_support="mount_snapshot_support" in enabled
        ),
        **call.versioned(
            since=mv.SNAPSHOT_INHERITS_ACCESS,
            snapshot_inherit_share_access_support=INHERITS_ACCESS in enabled,
        ),
    }


def host_fields(call: ShareCall, share: Share | Group) -> Json:
    """Return where a share or a group is. A hidden share server is left out."""
    return {
        "host": call.service.pools.host(share.pool) or "",
        "share_server_id": share.share_server_id if share.share_network_id else None,
    }


def creation_progress(share: Share) -> str | None:
    return None if share.status in ("creating", "error") else "100%"


def access_rules_status(call: ShareCall, rules: Sequence[AccessRule]) -> str:
    """Sum up the statuses of a share's own rules. Those of its snapshots do not count."""
    statuses = {rule.status for rule in rules if rule.snapshot_id is None}
    if "error" in statuses:
        return "error"
    if statuses <= {"active"}:
        return "active"
    return "syncing" if call.at_least(mv.ACCESS_RULE_STATES) else "out_of_sync"


def inline_export_locations(call: ShareCall, instance_ids: Sequence[str]) -> dict[str, Json]:
    """Return, by instance, the fields that held export paths before those got their own routes."""
    if call.at_least(mv.EXPORT_LOCATIONS):  # The query would be wasted.
        return {instance_id: {} for instance_id in instance_ids}
    by_instance = EXPORT_LOCATIONS.grouped(call.tx, "instance_id", instance_ids)
    return {
        instance_id: {
            "export_location": locations[0].path if locations else None,
            "export_locations": [location.path for location in locations],
        }
        for instance_id, found in by_instance.items()
        for locations in [sorted(found, key=lambda location: not location.preferred)]
    }
