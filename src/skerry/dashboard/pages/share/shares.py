"""The pages of shares, and of those in the recycle bin."""

from skerry.dashboard import actions, forms, plots
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    ZONE,
    Code,
    Getter,
    Moment,
    Ref,
    field,
    gib,
    ref,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.protection import backups, schedules, transfers
from skerry.dashboard.pages.share import access, administration, common, locks, replicas, snapshots
from skerry.dashboard.pages.share.common import SHARES_PATH

_HINTS = {"same_host": "Same host as", "different_host": "Different host from"}


def _new_share(blank: Item) -> list[Field]:
    api = blank.api
    neighbours = Picker("shares", note=lambda share: share["availability_zone"] or "")
    return [
        forms.name_field(),
        forms.size_field("size", "Size in GiB", 1),
        Field(
            "share_proto", "Protocol", "radio", common.PROTOCOLS, default="NFS", is_checked=False
        ),
        common.type_field(api),
        forms.zone_field(api, "share"),
        common.network_field("share_type"),
        Field(
            "share_group_id",
            "Share group",
            "select",
            Picker("share-groups"),
            error_phrases=["share group"],
        ),
        *(
            Field(f"scheduler_hints.{hint}", label, "many", neighbours, is_checked=False)
            for hint, label in _HINTS.items()
        ),
        forms.DESCRIPTION,
    ]


def _resize(name: str, by: int) -> Action:
    return Action(
        name,
        name.capitalize(),
        action_on(SHARES_PATH, name),
        lambda share: [forms.extension_field(share, by)],
        when=lambda share: share["size"] + by > 0,
    )


def _hinted(hint: str) -> Getter:
    def partners(share: Item) -> list[Ref]:
        ids = share["metadata"].get(f"__affinity_{hint}", "").split(",")
        return [Ref("shares", each.strip()) for each in ids if each.strip()]

    return partners


def _is_in_bin(share: Item) -> bool:
    return bool(share["is_soft_deleted"])


def _banner(share: Item) -> object:
    if _is_in_bin(share):
        return ["It is in the recycle bin. Unless you restore it, it is deleted", _PURGED(share)]
    is_migrating = share["status"] == "migrating"
    return is_migrating and common.migration_banner(SHARES_PATH, share, "share")


def _panels(share: Item) -> list[Panel]:
    title = "Export locations" + (" of the active replica" if share["has_replicas"] else "")
    exports = f"{SHARES_PATH}/{share['id']}/export_locations"
    return [
        access.exports_panel(share.api, share["id"], exports, title),
        access.rules_panel(share),
        plots.share_panel(share),
        snapshots.panel(share),
        *([replicas.panel(share)] if share["replication_type"] else []),
        backups.panel(share, "share"),
        schedules.panel(share),
        locks.panel(share),
        transfers.panel(share, "share"),
    ]


_PURGED = field("scheduled_to_be_deleted_at", Moment)
_SORTS = by_name(Status="status", Size="size")

SHARES = Kind(
    "shares",
    "share",
    SHARES_PATH,
    {
        "Size": gib(),
        "Protocol": field("share_proto"),
        "Type": field("share_type_name"),
        "Zone": ZONE,
        "Created": CREATED,
    },
    about="File systems that servers and other machines mount over NFS or SMB.",
    empty="Create one, add an access rule, and mount it.",
    sorts=_SORTS,
    facts={
        "Description": DESCRIPTION,
        "Host": field("host", Code),
        "Share server": ref("share-servers", "share_server_id"),
        "Share network": ref("share-networks", "share_network_id"),
        "Share group": ref("share-groups", "share_group_id"),
        "From snapshot": ref("share-snapshots", "snapshot_id"),
        **{label: _hinted(hint) for hint, label in _HINTS.items()},
        "Migration": common.migration_state,
    },
    banner=_banner,
    panels=_panels,
    creations=[
        Action(
            "new", "Create share", Request("POST", SHARES_PATH, "share"), _new_share, makes="shares"
        ),
        administration.MANAGE,
    ],
    actions=[
        Action("restore", "Restore", action_on(SHARES_PATH, "restore"), when=_is_in_bin),
        _resize("extend", 1),
        _resize("shrink", -1),
        actions.editing(SHARES_PATH, "share"),
        backups.OF_SHARE,
        schedules.of("share"),
        locks.LOCK,
        transfers.offer("share"),
        *administration.MIGRATION,
        actions.status_reset(SHARES_PATH, "reset_status", "status", "available", "error"),
        administration.UNMANAGE,
        Action(
            "recycle",
            "Move to recycle bin",
            action_on(SHARES_PATH, "soft_delete"),
            when=lambda share: not _is_in_bin(share),
            is_minor=True,
        ),
        actions.deletion(
            SHARES_PATH, "share", "All its files are deleted, and cannot be brought back."
        ),
    ],
    panel_actions=[access.ALLOW, snapshots.TAKE, snapshots.MANAGE, replicas.ADD],
    is_explained=True,
)
RECYCLE_BIN = Kind(
    "recycle-bin",
    "share",
    SHARES_PATH,
    {"Size": gib(), "To be deleted": _PURGED, "Created": CREATED},
    about="Shares that keep their data and their quota until they are restored or deleted.",
    empty="Move a share here from its own page, if you may want it back.",
    plural="recycle bin",
    where={"is_soft_deleted": "true"},
    shown_as=SHARES.slug,
    sorts=_SORTS,
)
