"""The pages of share groups."""

from skerry.dashboard import forms
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import CREATED, ZONE, Code, field, ref
from skerry.dashboard.forms import Action, Field, Option, Request
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages import share_choices
from skerry.dashboard.pages.share_choices import API

_GROUPS = f"{API}/share-groups"


def _new_group(blank: Item) -> list[Field]:
    api = blank.api
    kinds = sorted(api.all(f"{API}/share-group-types"), key=lambda each: not each["is_default"])
    offered = [Option(each["id"], each["name"], tags=each["share_types"]) for each in kinds]
    return [
        forms.name_field(),
        Field("share_group_type_id", "Group type", "select", offered, required=True),
        Field(
            "share_types",
            "Share types",
            "many",
            share_choices.types(api),
            hint="With none chosen, the group takes all those of its group type.",
            within="share_group_type_id",
            narrows="type",
            error_phrases=["lacks the share type"],
        ),
        forms.zone_field(api, "share"),
        share_choices.network_field(api, "share_types"),
        Field("description", "Description"),
    ]


def _type_names(group: Item) -> list[str]:
    names = {each.value: each.label for each in share_choices.types(group.api)}
    return [names.get(type_id, type_id) for type_id in group["share_types"]]


def _panels(group: Item) -> list[Panel]:
    found = group.related(f"{API}/shares/detail", share_group_id=group["id"], all_tenants=1)
    return [Panel("Shares", "Choose this group when you create a share.", "shares", found)]


GROUPS = Kind(
    "share-groups",
    "share group",
    _GROUPS,
    {"Share types": _type_names, "Zone": ZONE, "Created": CREATED},
    about="Shares that stay in one pool, so that they can be snapshotted together.",
    empty="Create one, and then choose it when you create a share.",
    facts={
        "Description": field("description"),
        "Host": field("host", Code),
        "Share network": ref("share-networks", "share_network_id"),
    },
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create share group",
            Request("POST", _GROUPS, "share_group"),
            _new_group,
            makes="share-groups",
        )
    ],
    actions=[forms.deletion(_GROUPS, "share group", "The group is deleted. It must be empty.")],
)
