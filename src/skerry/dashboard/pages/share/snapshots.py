"""The pages of shares' snapshots."""

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Ref,
    copyable,
    field,
    gib,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.share import common
from skerry.dashboard.pages.share.common import API, SHARES_PATH

_SNAPSHOTS = f"{API}/snapshots"


def _of_share(share: Item, values: Json) -> Json:
    return values | {"share_id": share["id"]}


TAKE = Action(
    "snapshot",
    "Take snapshot",
    Request("POST", _SNAPSHOTS, "snapshot"),
    lambda _: [forms.name_field(), forms.DESCRIPTION],
    body=_of_share,
)
MANAGE = Action(
    "manage-snapshot",
    "Manage snapshot",
    Request("POST", f"{_SNAPSHOTS}/manage", "snapshot"),
    lambda _: [
        forms.name_field(),
        Field(
            "provider_location",
            "Provider location",
            required=True,
            error_phrases=["already managed"],
        ),
    ],
    about="Bring in a snapshot of this share that is on the back end already.",
    body=_of_share,
)


def panel(share: Item) -> Panel:
    empty = "A snapshot keeps the share as it is at one moment."
    own: dict[str, str | int] = {"share_id": share["id"], "all_tenants": 1}
    return Panel("Snapshots", empty, SNAPSHOTS.slug, own, actions=[TAKE, MANAGE], omit=["Share"])


SNAPSHOTS = Kind(
    "share-snapshots",
    "share snapshot",
    _SNAPSHOTS,
    {"Share": ref("shares", "share_id"), "Size": gib(), "Created": CREATED},
    about="Shares as they were at one moment.",
    empty="Take one on a share's page.",
    sorts=by_name(Status="status", Size="size"),
    facts={"Description": DESCRIPTION, "Provider location": field("provider_location", copyable)},
    parent=lambda snapshot: Ref("shares", snapshot["share_id"]),
    actions=[
        Action(
            "clone",
            "Clone",
            Request("POST", SHARES_PATH, "share"),
            lambda found: [
                forms.name_field(),
                forms.size_field("size", "Size in GiB", found["size"]),
            ],
            about="A new share starts with the files that this snapshot holds.",
            body=lambda snapshot, values: values | {"snapshot_id": snapshot["id"]},
            makes="shares",
        ),
        Action(
            "revert",
            "Revert share",
            Request("POST", SHARES_PATH + "/{share_id}/action", "revert"),
            warning="What was written since this snapshot is lost. Clients must mount again.",
            facts=lambda x: {"Share": Ref("shares", x["share_id"]), "Taken": CREATED(x)},
            body=lambda snapshot, _: {"snapshot_id": snapshot["id"]},
            is_minor=True,
        ),
        actions.editing(_SNAPSHOTS, "snapshot"),
        common.unmanage(
            _SNAPSHOTS, "snapshot", lambda x: {"Provider location": x["provider_location"]}
        ),
        actions.deletion(_SNAPSHOTS, "snapshot", "What only this snapshot holds is lost."),
    ],
)
