"""Group snapshots as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share.api_common import ShareCall
from skerry.share.tables import SHARES, SNAPSHOTS, GroupSnapshot, Share, Snapshot


def group_snapshot_reply(call: ShareCall, group_snapshot: GroupSnapshot) -> Json:
    return {"share_group_snapshot": group_snapshot_views(call, [group_snapshot])[0]}


def group_snapshot_views(call: ShareCall, rows: Sequence[GroupSnapshot]) -> list[Json]:
    members = SNAPSHOTS.grouped(
        call.tx, "group_snapshot_id", (group_snapshot.id for group_snapshot in rows)
    )
    parents = SHARES.grouped(call.tx, "id", (m.share_id for each in members.values() for m in each))
    return [
        call.summary("share-group-snapshots", group_snapshot)
        | {
            "description": group_snapshot.description,
            "status": group_snapshot.status,
            "project_id": group_snapshot.project_id,
            "share_group_id": group_snapshot.group_id,
            "created_at": to_microsecond(group_snapshot.created_at),
            "members": [
                _member_view(each, parents[each.share_id][0]) for each in members[group_snapshot.id]
            ],
        }
        for group_snapshot in rows
    ]


def _member_view(member: Snapshot, share: Share) -> Json:
    return {
        "id": member.id,
        "share_id": share.id,
        "share_protocol": share.protocol,
        "share_group_snapshot_id": member.group_snapshot_id,
        "project_id": member.project_id,
        "status": member.status,
        "size": member.size,
        "created_at": to_microsecond(member.created_at),
    }
