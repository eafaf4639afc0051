"""The pages of share replicas."""

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    ZONE,
    Code,
    Ref,
    Status,
    field,
)
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.share import access
from skerry.dashboard.pages.share.common import API

_REPLICAS = f"{API}/share-replicas"
_STATE = field("replica_state", Status)

ADD = Action(
    "add-replica",
    "Add replica",
    Request("POST", _REPLICAS, "share_replica"),
    lambda share: [forms.zone_field(share.api, "share", "One that has no replica yet")],
    about="A replica is a read-only copy that follows the share, and can take its place.",
    body=lambda share, values: values | {"share_id": share["id"]},
)


def panel(share: Item) -> Panel:
    found = share.related(f"{_REPLICAS}/detail", share_id=share["id"])
    return Panel("Replicas", "There is none.", REPLICAS.slug, items=found, actions=[ADD])


def _is_secondary(replica: Item) -> bool:
    """Manila accepts promoting the active replica or syncing it, and does nothing."""
    return bool(replica["replica_state"] != "active")


def _lag(replica: Item) -> str | None:
    if replica["replica_state"] == "active":
        return None
    extras = replica.api.find(f"/skerry/v1/share-replicas/{replica['id']}")  # It may have gone.
    lag = extras and extras["lag_seconds"]
    return "Not synced yet" if lag is None else f"{lag:,.0f} s"


REPLICAS = Kind(
    "share-replicas",
    "replica",
    _REPLICAS,
    {"Zone": ZONE, "State": _STATE, "Lag": _lag},
    label=lambda replica: f"Replica {replica['id'][:8]}",
    facts={"Host": field("host", Code), "Created": cells.CREATED},
    owner=None,
    parent=lambda replica: Ref("shares", replica["share_id"]),
    panels=lambda each: [
        access.exports_panel(
            each.api, each["share_id"], f"{_REPLICAS}/{each['id']}/export-locations"
        )
    ],
    actions=[
        Action(
            "promote",
            "Promote",
            action_on(_REPLICAS, "promote"),
            warning="This replica becomes the active one, and the present one turns read-only. "
            "Clients must mount the new export location. If the present one is down, or this one "
            "is out of sync, the share may lack what was written since the last sync.",
            facts=lambda replica: {"State": _STATE(replica), "Lag": _lag(replica)},
            when=_is_secondary,
        ),
        Action("resync", "Resync", action_on(_REPLICAS, "resync"), when=_is_secondary),
        actions.deletion(
            _REPLICAS, "replica", "This copy is deleted, with any writes that only it holds."
        ),
    ],
    is_explained=True,
)
