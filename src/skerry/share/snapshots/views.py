"""Snapshots as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.tables import SHARES, Snapshot


def snapshot_reply(call: ShareCall, snapshot: Snapshot) -> Json:
    return {"snapshot": snapshot_views(call, [snapshot])[0]}


def snapshot_views(call: ShareCall, rows: Sequence[Snapshot]) -> list[Json]:
    parents = SHARES.grouped(call.tx, "id", (snapshot.share_id for snapshot in rows))
    return [
        call.summary("snapshots", snapshot)
        | {
            "description": snapshot.description,
            "status": snapshot.status,
            "size": snapshot.size,
            "share_id": snapshot.share_id,
            "share_size": snapshot.size,
            "share_proto": parents[snapshot.share_id][0].protocol,
            "created_at": to_microsecond(snapshot.created_at),
            **call.for_admin(
                call.versioned(since=mv.MANAGE_SNAPSHOTS, provider_location=snapshot.location)
            ),
            **call.versioned(since=mv.SNAPSHOT_METADATA, metadata=snapshot.metadata),
            **call.versioned(
                since=mv.SNAPSHOT_OWNER, project_id=snapshot.project_id, user_id=snapshot.user_id
            ),
        }
        for snapshot in rows
    ]
