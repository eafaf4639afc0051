"""The instances of shares and of snapshots, for administrators."""

from collections.abc import Sequence

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.http.times import to_microsecond
from skerry.share import rules, shares
from skerry.share.api import export_locations, snapshots
from skerry.share.api.common import NewStatus, ShareCall, renamed_action, times
from skerry.share.api.shares import SHARE, rules_status, whereabouts
from skerry.share.tables import RULES, SHARES, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Share, Snapshot

routes = Routes("/v2")

_INSTANCE = "/share_instances/{instance_id}"
_OF_SNAPSHOT = "/snapshot-instances/{instance_id}"


@routes.get("/share_instances", since="2.3", allow=ADMIN)
def index(call: ShareCall) -> Json:
    known = export_locations.filters(SHARES.c.instance_id) if call.at_least("2.35") else {}
    wanted = [make(text) for name, make in known.items() if (text := call.query.text(name))]
    return {"share_instances": _views(call, SHARES.all(call.tx, *wanted))}


@routes.get(f"{SHARE}/instances", since="2.3", allow=ADMIN)
def index_of_share(call: ShareCall, share_id: str) -> Json:
    return {"share_instances": _views(call, [call.owned(SHARES, share_id)])}


@routes.get(_INSTANCE, since="2.3", allow=ADMIN)
def show(call: ShareCall, instance_id: str) -> Json:
    return {"share_instance": _views(call, [_share(call, instance_id)])[0]}


@renamed_action(routes, _INSTANCE, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    shares.reset_status(call, _share(call, instance_id), body.status)


@renamed_action(routes, _INSTANCE, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, instance_id: str) -> None:
    shares.delete(call, _share(call, instance_id).id, force=True)


@routes.get(f"{_INSTANCE}/export_locations", since="2.9", allow=ADMIN)
def index_export_locations(call: ShareCall, instance_id: str) -> Json:
    return export_locations.index(call, _share(call, instance_id).instance_id)


@routes.get(_INSTANCE + "/export_locations/{location_id}", since="2.9", allow=ADMIN)
def show_export_location(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return export_locations.show(call, _share(call, instance_id).instance_id, location_id)


@routes.get("/snapshot-instances", since="2.19", allow=ADMIN)
def index_of_snapshots(call: ShareCall) -> Json:
    keys = ("id", "snapshot_id", "status")
    found = index_of_snapshots_in_detail(call)["snapshot_instances"]
    return {"snapshot_instances": [{key: view[key] for key in keys} for view in found]}


@routes.get("/snapshot-instances/detail", since="2.19", allow=ADMIN)
def index_of_snapshots_in_detail(call: ShareCall) -> Json:
    views = _snapshot_views(call)
    return {
        "snapshot_instances": [view for view in views if call.query.admits(view, "snapshot_id")]
    }


@routes.get(_OF_SNAPSHOT, since="2.19", allow=ADMIN)
def show_of_snapshot(call: ShareCall, instance_id: str) -> Json:
    return {"snapshot_instance": _snapshot_view(call, instance_id)}


@routes.action(_OF_SNAPSHOT, "reset_status", since="2.19", allow=ADMIN)
def reset_snapshot_status(call: ShareCall, instance_id: str, body: NewStatus) -> None:
    snapshot = SNAPSHOTS.get(call.tx, _snapshot_view(call, instance_id)["snapshot_id"])
    SNAPSHOT_LIFECYCLE.reset(call.tx, snapshot, body.status)


@routes.get(f"{_OF_SNAPSHOT}/export-locations", since="2.32", allow=ADMIN)
def index_snapshot_export_locations(call: ShareCall, instance_id: str) -> Json:
    return snapshots.export_locations_of(call, _snapshot_view(call, instance_id)["id"])


@routes.get(_OF_SNAPSHOT + "/export-locations/{location_id}", since="2.32", allow=ADMIN)
def show_snapshot_export_location(call: ShareCall, instance_id: str, location_id: str) -> Json:
    return snapshots.export_location_of(call, _snapshot_view(call, instance_id)["id"], location_id)


def _share(call: ShareCall, instance_id: str) -> Share:
    if (share := SHARES.first(call.tx, instance_id=instance_id)) is None:
        raise NotFound(f"Share instance {instance_id} could not be found.")
    return share


def _views(call: ShareCall, rows: Sequence[Share]) -> list[Json]:
    access = RULES.grouped(call.tx, "share_id", (share.id for share in rows))
    paths = export_locations.in_body(call, [share.instance_id for share in rows])
    return [
        {
            "id": share.instance_id,
            "share_id": share.id,
            "status": share.status,
            "availability_zone": share.zone,
            "share_network_id": share.share_network_id,
            "created_at": to_microsecond(share.created_at),
            **whereabouts(call, share),
            **paths[share.instance_id],
            **call.since(
                "2.10", access_rules_status=rules_status(call, rules.summary(access[share.id]))
            ),
            **call.since("2.11", replica_state=None),
            **call.since("2.22", share_type_id=share.type_id),
            **call.since("2.30", cast_rules_to_readonly=False),
        }
        for share in rows
    ]


def _snapshot_view(call: ShareCall, instance_id: str) -> Json:
    for view in _snapshot_views(call):
        if view["id"] == instance_id:
            return view
    raise NotFound(f"Snapshot instance {instance_id} could not be found.")


def _snapshot_views(call: ShareCall) -> list[Json]:
    found: list[Snapshot] = SNAPSHOTS.all(call.tx)
    parents = SHARES.grouped(call.tx, "id", (snapshot.share_id for snapshot in found))
    return [
        {
            "id": snapshot.instance_id(share.instance_id),
            "snapshot_id": snapshot.id,
            "share_id": share.id,
            "share_instance_id": share.instance_id,
            "status": snapshot.status,
            "progress": "100%" if snapshot.location else "0%",
            "provider_location": snapshot.location,
            **times(snapshot),
        }
        for snapshot in found
        for share in parents[snapshot.share_id]
    ]
