"""The pages of volumes' snapshots."""

from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Ref,
    gib,
    ref,
)
from skerry.dashboard.kinds import Kind, Panel, by_name

_SNAPSHOTS, _VOLUMES = "/volume/v3/snapshots", "/volume/v3/volumes"

TAKE = Action(
    "snapshot",
    "Take snapshot",
    Request("POST", _SNAPSHOTS, "snapshot"),
    lambda _: [forms.name_field(), forms.DESCRIPTION],
    body=lambda volume, values: values | {"volume_id": volume["id"]},
)


def panel(volume: Item) -> Panel:
    empty = "A snapshot keeps the volume as it is at one moment."
    own = {"volume_id": volume["id"], "all_tenants": 1}
    return Panel("Snapshots", empty, SNAPSHOTS.slug, own, actions=[TAKE], omit=["Volume"])


SNAPSHOTS = Kind(
    "volume-snapshots",
    "volume snapshot",
    _SNAPSHOTS,
    {"Volume": ref("volumes", "volume_id"), "Size": gib(), "Created": CREATED},
    about="Volumes as they were at one moment.",
    empty="Take one on a volume's page.",
    sorts=by_name(Status="status", Size="size"),
    facts={"Description": DESCRIPTION},
    owner="os-extended-snapshot-attributes:project_id",
    parent=lambda snapshot: Ref("volumes", snapshot["volume_id"]),
    actions=[
        Action(
            "revert",
            "Revert volume",
            Request("POST", _VOLUMES + "/{volume_id}/action", "revert"),
            warning="What was written to the volume since this snapshot is lost.",
            facts=lambda x: {"Volume": Ref("volumes", x["volume_id"]), "Taken": CREATED(x)},
            body=lambda snapshot, _: {"snapshot_id": snapshot["id"]},
            is_minor=True,
        ),
        actions.editing(_SNAPSHOTS, "snapshot"),
        actions.deletion(_SNAPSHOTS, "snapshot", "What only this snapshot holds is lost."),
    ],
)
