"""Shares, with their snapshots and access rules."""

from skerry.dashboard import cells, forms
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import CREATED, ZONE, Code, Getter, Ref, field, gib, ref
from skerry.dashboard.forms import Action, Field, Option, Request, action_on, is_in
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages import replicas, share_admin, share_choices
from skerry.dashboard.pages.share_choices import API

_SHARES, _SNAPSHOTS = f"{API}/shares", f"{API}/snapshots"
_HINTS = {"same_host": "Same host as", "different_host": "Different host from"}


def _new_share(blank: Item) -> list[Field]:
    api = blank.api
    neighbours = forms.options(api.all(f"{_SHARES}/detail"), lambda s: s["availability_zone"] or "")
    groups = forms.options(api.all(f"{API}/share-groups"))
    return [
        forms.name_field(),
        forms.size_field("size", "Size in GiB", 1),
        Field("share_proto", "Protocol", "radio", share_admin.PROTOCOLS, default="NFS"),
        share_choices.type_field(api),
        forms.zone_field(api, "share"),
        share_choices.network_field(api, "share_type"),
        Field("share_group_id", "Share group", "select", groups, error_phrases=["share group"]),
        *(
            Field(f"scheduler_hints.{hint}", label, "many", neighbours)
            for hint, label in _HINTS.items()
        ),
        Field("description", "Description"),
    ]


def _resize(name: str, by: int) -> Action:

    def when(share: Item) -> bool:
        return share["status"] in ("available", f"{name}ing_error") and share["size"] + by > 0

    def fields(share: Item) -> list[Field]:
        return [forms.extension_field(share, by)]

    return Action(name, name.capitalize(), action_on(_SHARES, name), fields, when=when)


_TAKE_SNAPSHOT = Action(
    "snapshot",
    "Take snapshot",
    Request("POST", _SNAPSHOTS, "snapshot"),
    lambda _: [forms.name_field(), Field("description", "Description")],
    when=lambda share: share["snapshot_support"] and share["status"] == "available",
    body=lambda share, values: values | {"share_id": share["id"]},
)
_ALLOW = Action(
    "allow",
    "Add rule",
    action_on(_SHARES, "allow_access"),
    lambda _: [
        Field(
            "access_type",
            "Kind",
            "radio",
            [Option("ip", "IP address"), Option("user", "User")],
            default="ip",
        ),
        Field(
            "access_to",
            "Access to",
            required=True,
            hint="An address, a range such as 10.0.0.0/24, or a user's name.",
            error_phrases=["address", "already", "user name"],
        ),
        Field(
            "access_level",
            "Level",
            "radio",
            [Option("rw", "Read and write"), Option("ro", "Read only")],
            default="rw",
        ),
    ],
    when=is_in("available"),
)


def _hinted(hint: str) -> Getter:
    def partners(share: Item) -> list[Ref]:
        ids = share["metadata"].get(f"__affinity_{hint}", "").split(",")
        return [Ref("shares", each.strip()) for each in ids if each.strip()]

    return partners


def _panels(share: Item) -> list[Panel]:
    own = {"share_id": share["id"]}
    rules = share.related(f"{API}/share-access-rules", **own)
    snapshots = share.related(f"{_SNAPSHOTS}/detail", all_tenants=1, **own)
    title = "Export locations" + (" of the active replica" if share["has_replicas"] else "")
    return [
        share_choices.exports(share, f"{_SHARES}/{share['id']}/export_locations", title),
        Panel(
            "Access rules",
            "Nobody can mount this share until a rule lets them.",
            RULES.slug,
            [Item(share.api, rule | own) for rule in rules],
            actions=[_ALLOW],
        ),
        Panel(
            "Snapshots",
            "A snapshot keeps the share as it is at one moment.",
            SNAPSHOTS.slug,
            snapshots,
            actions=[_TAKE_SNAPSHOT, share_admin.MANAGE_SNAPSHOT],
        ),
        *([replicas.panel(share)] if share["replication_type"] else []),
    ]


SHARES = Kind(
    "shares",
    "share",
    _SHARES,
    {
        "Size": gib(),
        "Protocol": field("share_proto"),
        "Type": field("share_type_name"),
        "Zone": ZONE,
        "Created": CREATED,
    },
    about="File systems that servers and other machines mount over NFS or SMB.",
    empty="Create one, add an access rule, and mount it.",
    facts={
        "Description": field("description"),
        "Host": field("host", Code),
        "Share server": ref("share-servers", "share_server_id"),
        "Share network": ref("share-networks", "share_network_id"),
        "Share group": ref("share-groups", "share_group_id"),
        "From snapshot": ref("share-snapshots", "snapshot_id"),
        **{label: _hinted(hint) for hint, label in _HINTS.items()},
        "Migration": share_admin.migration_state,
    },
    banner=share_admin.migration_progress,
    panels=_panels,
    creations=[
        Action(
            "new", "Create share", Request("POST", _SHARES, "share"), _new_share, makes="shares"
        ),
        share_admin.MANAGE_SHARE,
    ],
    actions=[
        _resize("extend", 1),
        _resize("shrink", -1),
        *share_admin.MIGRATION,
        share_admin.unmanage(_SHARES, "share"),
        forms.deletion(_SHARES, "share", "All its files are deleted, and cannot be brought back."),
    ],
    panel_actions=[_ALLOW, _TAKE_SNAPSHOT, share_admin.MANAGE_SNAPSHOT, replicas.ADD],
    is_explained=True,
)
SNAPSHOTS = Kind(
    "share-snapshots",
    "share snapshot",
    _SNAPSHOTS,
    {"Size": gib(), "Created": CREATED},
    facts={
        "Description": field("description"),
        "Provider location": field("provider_location", cells.copyable),
    },
    parent=lambda snapshot: Ref("shares", snapshot["share_id"]),
    actions=[
        Action(
            "clone",
            "Clone",
            Request("POST", _SHARES, "share"),
            lambda found: [
                forms.name_field(),
                forms.size_field("size", "Size in GiB", found["size"]),
            ],
            about="A new share starts with the files that this snapshot holds.",
            when=is_in("available"),
            body=lambda snapshot, values: values | {"snapshot_id": snapshot["id"]},
            makes="shares",
        ),
        share_admin.unmanage(_SNAPSHOTS, "snapshot"),
        forms.deletion(_SNAPSHOTS, "snapshot", "What only this snapshot holds is lost."),
    ],
)
RULES = Kind(
    "share-rules",
    "access rule",
    f"{API}/share-access-rules",
    {
        "Kind": field(
            "access_type", {"ip": "IP address", "user": "User", "cert": "Certificate"}.get
        ),
        "Level": field("access_level", {"rw": "Read and write", "ro": "Read only"}.get),
    },
    facts={"Password": field("access_key", cells.copyable)},
    label=lambda rule: rule["access_to"],
    status=cells.status_in("state"),
    owner=None,
    parent=lambda rule: Ref("shares", rule["share_id"]),
    actions=[
        Action(
            "delete",
            "Delete rule",
            Request("POST", _SHARES + "/{share_id}/action", "deny_access"),
            warning="Those who have the share mounted by this rule lose their access.",
            body=lambda rule, _: {"access_id": rule["id"]},
            removes=True,
        )
    ],
)
