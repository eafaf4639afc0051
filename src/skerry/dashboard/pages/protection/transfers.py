"""Transfers, by which a share or a volume is given to another project."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request, Revealed
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    Moment,
    Ref,
    Status,
    copyable,
    field,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel, by_name

_PATHS = {"share": "/share/v2/share-transfers", "volume": "/volume/v3/volume-transfers"}
_SUBJECT_KEYS = {"share": "resource_id", "volume": "volume_id"}


def _key(_item: Item, _values: Json, transfer: Json) -> Revealed:
    return Revealed(
        "Give these two to a member of the other project. The key cannot be shown again.",
        {"Transfer ID": copyable(transfer["id"]), "Key": copyable(transfer["auth_key"])},
    )


def offer(noun: str) -> Action:
    return Action(
        "transfer",
        "Transfer",
        Request("POST", _PATHS[noun], "transfer"),
        lambda _: [forms.name_field()],
        about=f"You get a key, with which another project takes the {noun} and its snapshots.",
        body=lambda item, values: values | {f"{noun}_id": item["id"]},
        then=_key,
        is_minor=True,
    )


def panel(subject: Item, noun: str) -> Panel:
    own = {_SUBJECT_KEYS[noun]: subject["id"], "all_tenants": 1}
    return Panel("Transfers", "", f"{noun}-transfers", own, omit=[noun.capitalize()])


def _kind(noun: str, *options: Field) -> Kind:
    path = _PATHS[noun]
    fields = [
        Field("transfer", "Transfer ID", required=True, error_phrases=["could not be found"]),
        Field("auth_key", "Key", required=True, error_phrases=["key"]),
        *options,
    ]
    accept = Action(
        "accept",
        "Accept a transfer",
        Request("POST", path + "/{transfer}/accept", "accept"),
        lambda _: fields,
        about=f"The {noun} then belongs to this project.",
        body=lambda _, values: {key: values[key] for key in values.keys() - {"transfer"}},
        then=lambda *_: f"The {noun} is being given to this project.",
        leads_to=f"/{noun}s",
    )
    return Kind(
        f"{noun}-transfers",
        f"{noun} transfer",
        path,
        {noun.capitalize(): ref(f"{noun}s", _SUBJECT_KEYS[noun]), "Created": CREATED},
        about=f"The {noun}s that this project has offered to another.",
        empty=f"Offer a {noun} on its own page, or accept one with its key.",
        sorts=by_name(),
        label=lambda transfer: transfer["name"] or f"Transfer {transfer['id'][:8]}",
        status=lambda x: Status("accepted" if x["accepted"] else "offered", shown_as="idle"),
        facts={"Expires": field("expires_at", Moment)},
        owner="source_project_id",
        parent=lambda transfer: Ref(f"{noun}s", transfer[_SUBJECT_KEYS[noun]]),
        creations=[accept],
        actions=[
            replace(
                actions.deletion(path, "transfer", "Its key stops working."),
                label="Cancel transfer",
            )
        ],
    )


SHARE_TRANSFERS = _kind("share", Field("clear_access_rules", "Delete its access rules", "flag"))
VOLUME_TRANSFERS = _kind("volume")
