"""The pages of share groups."""

from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    ZONE,
    Code,
    field,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.share import common
from skerry.dashboard.pages.share.common import API

_GROUPS = f"{API}/share-groups"


def _new_group(blank: Item) -> list[Field]:
    api = blank.api
    kinds = sorted(api.all(f"{API}/share-group-types"), key=lambda each: not each["is_default"])
    return [
        forms.name_field(),
        Field(
            "share_group_type_id",
            "Group type",
            "select",
            forms.options(kinds),
            required=True,
            is_checked=False,
        ),
        Field(
            "share_types",
            "Share types",
            "many",
            common.types(api),
            required=True,
            default=next(iter(kinds[0]["share_types"]), "") if kinds else "",
            hint="The group's shares can be of these.",
            error_phrases=["lacks the share type"],
        ),
        forms.zone_field(api, "share"),
        common.network_field("share_types"),
        forms.DESCRIPTION,
    ]


def _type_names(group: Item) -> list[str]:
    names = {each.value: each.label for each in common.types(group.api)}
    return [names.get(type_id, type_id[:8]) for type_id in group["share_types"]]


def _panels(group: Item) -> list[Panel]:
    own = {"share_group_id": group["id"], "all_tenants": 1}
    return [Panel("Shares", "Choose this group when you create a share.", "shares", own)]


GROUPS = Kind(
    "share-groups",
    "share group",
    _GROUPS,
    {"Share types": _type_names, "Zone": ZONE, "Created": CREATED},
    about="Shares that stay in one pool, so that they can be snapshotted together.",
    empty="Create one, and then choose it when you create a share.",
    sorts=by_name(Status="status"),
    facts={
        "Description": DESCRIPTION,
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
    actions=[
        actions.editing(_GROUPS, "share_group"),
        actions.deletion(_GROUPS, "share group", "The group is deleted."),
    ],
)
