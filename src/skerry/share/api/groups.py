"""Share groups and their snapshots."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.share import groups
from skerry.share import microversions as mv
from skerry.share.api.common import NewStatus, ShareCall, inexact
from skerry.share.api.share_views import whereabouts
from skerry.share.statuses import GROUP_LIFECYCLE, GROUP_SNAPSHOT_LIFECYCLE
from skerry.share.tables import (
    GROUP_SNAPSHOTS,
    GROUPS,
    SHARES,
    SNAPSHOTS,
    Group,
    GroupSnapshot,
    Share,
    Snapshot,
)
from skerry.storage.name_fields import NameChanges

routes = Routes("/v2")
_GROUP, _SNAPSHOT = "/share-groups/{group_id}", "/share-group-snapshots/{snapshot_id}"
_SINCE = mv.V2_31
_GROUPS = Listing(
    GROUPS,
    ["name", "description", "status", "project_id", "share_network_id"],
    aliases={"share_group_type_id": "group_type_id", "source_share_group_snapshot_id": "source_id"},
    admin_filters={"share_server_id": filters.equals(GROUPS.c.share_server_id)},
    filters=filters.versioned(inexact(GROUPS), since=mv.V2_36, ignored=True),
)
_SNAPSHOTS = Listing(
    GROUP_SNAPSHOTS,
    ["name", "description", "status", "project_id"],
    aliases={"share_group_id": "group_id"},
)


@routes.get("/share-groups", since=_SINCE, allow=READER)
def index(call: ShareCall) -> Json:
    page = _GROUPS.page(call, call.scope(GROUPS))
    return page.reply(call, "share_groups", [call.summary("share-groups", g) for g in page.rows])


@routes.get("/share-groups/detail", since=_SINCE, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _GROUPS.page(call, call.scope(GROUPS))
    return page.reply(call, "share_groups", [_view(call, group) for group in page.rows])


@routes.post("/share-groups", since=_SINCE, allow=MEMBER, status=202, envelope="share_group")
def create(call: ShareCall, body: groups.NewGroup) -> Json:
    group = groups.create(call, body, type_limits_zones=call.at_least(mv.V2_48))
    return {"share_group": _view(call, group)}


@routes.get(_GROUP, since=_SINCE, allow=READER)
def show(call: ShareCall, group_id: str) -> Json:
    return {"share_group": _view(call, call.owned(GROUPS, group_id))}


@routes.put(_GROUP, since=_SINCE, allow=MEMBER, envelope="share_group")
def update(call: ShareCall, group_id: str, body: NameChanges) -> Json:
    group = GROUPS.update(call.tx, call.owned(GROUPS, group_id), **body.changes)
    return {"share_group": _view(call, group)}


@routes.delete(_GROUP, since=_SINCE, allow=MEMBER, status=202)
def delete(call: ShareCall, group_id: str) -> None:
    groups.delete(call, group_id)


@routes.action(_GROUP, "reset_status", since=_SINCE, allow=ADMIN)
def reset_status(call: ShareCall, group_id: str, body: NewStatus) -> None:
    GROUP_LIFECYCLE.reset(call.tx, call.owned(GROUPS, group_id), body.status)


@routes.action(_GROUP, "force_delete", since=_SINCE, allow=ADMIN)
def force_delete(call: ShareCall, group_id: str) -> None:
    groups.delete(call, group_id, force=True)


@routes.get("/share-group-snapshots", since=_SINCE, allow=READER)
def index_snapshots(call: ShareCall) -> Json:
    page = _SNAPSHOTS.page(call, call.scope(GROUP_SNAPSHOTS))
    views = [call.summary("share-group-snapshots", each) for each in page.rows]
    return page.reply(call, "share_group_snapshots", views)


@routes.get("/share-group-snapshots/detail", since=_SINCE, allow=READER)
def index_snapshots_in_detail(call: ShareCall) -> Json:
    page = _SNAPSHOTS.page(call, call.scope(GROUP_SNAPSHOTS))
    return page.reply(call, "share_group_snapshots", _snapshot_views(call, page.rows))


@routes.post(
    "/share-group-snapshots",
    since=_SINCE,
    allow=MEMBER,
    status=202,
    envelope="share_group_snapshot",
)
def create_snapshot(call: ShareCall, body: groups.NewGroupSnapshot) -> Json:
    return _snapshot_reply(call, groups.create_snapshot(call, body))


@routes.get(_SNAPSHOT, since=_SINCE, allow=READER)
def show_snapshot(call: ShareCall, snapshot_id: str) -> Json:
    return _snapshot_reply(call, call.owned(GROUP_SNAPSHOTS, snapshot_id))


@routes.get(f"{_SNAPSHOT}/members", since=_SINCE, allow=READER)
def index_members(call: ShareCall, snapshot_id: str) -> Json:
    members = show_snapshot(call, snapshot_id)["share_group_snapshot"]["members"]
    return {"share_group_snapshot_members": members}


@routes.put(_SNAPSHOT, since=_SINCE, allow=MEMBER, envelope="share_group_snapshot")
def update_snapshot(call: ShareCall, snapshot_id: str, body: NameChanges) -> Json:
    whole = call.owned(GROUP_SNAPSHOTS, snapshot_id)
    return _snapshot_reply(call, GROUP_SNAPSHOTS.update(call.tx, whole, **body.changes))


@routes.delete(_SNAPSHOT, since=_SINCE, allow=MEMBER, status=202)
def delete_snapshot(call: ShareCall, snapshot_id: str) -> None:
    groups.delete_snapshot(call, snapshot_id)


@routes.action(_SNAPSHOT, "reset_status", since=_SINCE, allow=ADMIN)
def reset_snapshot_status(call: ShareCall, snapshot_id: str, body: NewStatus) -> None:
    GROUP_SNAPSHOT_LIFECYCLE.reset(call.tx, call.owned(GROUP_SNAPSHOTS, snapshot_id), body.status)


@routes.action(_SNAPSHOT, "force_delete", since=_SINCE, allow=ADMIN)
def force_delete_snapshot(call: ShareCall, snapshot_id: str) -> None:
    groups.delete_snapshot(call, snapshot_id, force=True)


def _view(call: ShareCall, group: Group) -> Json:
    offered = call.service.backend(group.pool).capabilities if group.pool else {}
    return call.summary("share-groups", group) | {
        "description": group.description,
        "status": group.status,
        "project_id": group.project_id,
        "share_group_type_id": group.group_type_id,
        "share_types": group.share_type_ids,
        "share_network_id": group.share_network_id,
        "source_share_group_snapshot_id": group.source_id,
        "created_at": to_microsecond(group.created_at),
        "host": None,
        **call.for_admin(whereabouts(call, group)),
        **call.versioned(
            since=mv.V2_34,
            availability_zone=group.zone,
            consistent_snapshot_support=offered.get("consistent_snapshot_support"),
        ),
    }


def _snapshot_reply(call: ShareCall, whole: GroupSnapshot) -> Json:
    return {"share_group_snapshot": _snapshot_views(call, [whole])[0]}


def _snapshot_views(call: ShareCall, rows: Sequence[GroupSnapshot]) -> list[Json]:
    members = SNAPSHOTS.grouped(call.tx, "group_snapshot_id", (whole.id for whole in rows))
    parents = SHARES.grouped(call.tx, "id", (m.share_id for each in members.values() for m in each))
    return [
        call.summary("share-group-snapshots", whole)
        | {
            "description": whole.description,
            "status": whole.status,
            "project_id": whole.project_id,
            "share_group_id": whole.group_id,
            "created_at": to_microsecond(whole.created_at),
            "members": [_member(each, parents[each.share_id][0]) for each in members[whole.id]],
        }
        for whole in rows
    ]


def _member(member: Snapshot, share: Share) -> Json:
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
