"""The backups of shares, of volumes and of the cloud itself, and restoring them."""

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Progress,
    Ref,
    Status,
    field,
    gib,
    ref,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name

_OF_SHARES, _OF_VOLUMES, _COPIES = (
    "/share/v2/share-backups",
    "/volume/v3/backups",
    "/skerry/v1/backups",
)
_OWNER = "os-backup-project-attr:project_id"
_SORTS = by_name(Status="status", Size="size")
_LOST = "It is removed from the repository, and cannot be brought back."

OF_SHARE = Action(
    "backup",
    "Back up",
    Request("POST", _OF_SHARES, "share_backup"),
    lambda _: [
        forms.name_field(),
        Field("backup_options.live", "Keep the share writable meanwhile", "flag", default="on"),
        forms.DESCRIPTION,
    ],
    # Manila refuses a share that has snapshots or replicas, unless it is forced. Nothing is lost.
    body=lambda share, values: (
        values
        | {"share_id": share["id"], "backup_options": values["backup_options"] | {"force": True}}
    ),
    makes="share-backups",
    is_minor=True,
)
OF_VOLUME = Action(
    "backup",
    "Back up",
    Request("POST", _OF_VOLUMES, "backup"),
    lambda _: [forms.name_field(), forms.DESCRIPTION],
    about="An attached volume is backed up as it would be after a power cut.",
    body=lambda volume, values: values | {"volume_id": volume["id"], "force": True},
    makes="volume-backups",
    is_minor=True,
)


def panel(source: Item, noun: str) -> Panel:
    own = {f"{noun}_id": source["id"], "all_tenants": 1}
    return Panel("Backups", "", f"{noun}-backups", own, omit=[noun.capitalize()])


def _progress(backup: Item) -> Progress | None:
    is_storing = backup["status"] == "creating"
    if not is_storing and backup["status"] != "restoring":
        return None
    copy = backup.api.find(f"{_COPIES}/{backup['id']}") or {}
    done = copy.get("progress" if is_storing else "restore_progress") or 0
    return Progress(f"{'Storing' if is_storing else 'Restoring'}: {done}%", done / 100)


def _restore_target(backup: Item) -> list[Field]:
    places = forms.labelled({"new": "A new volume", "existing": "An existing volume"})
    of_owner = forms.of_same_project(backup, _OWNER)
    volumes = Picker("volumes", of_owner, note=lambda volume: f"{volume['size']} GiB")
    return [
        Field("into", "Restore into", "radio", places, default="new", is_checked=False),
        Field("name", "Name", only_with=("into", "new")),
        Field(
            "volume_id",
            "Volume",
            "select",
            volumes,
            required=True,
            blank="Choose one",
            hint="All that it holds now is overwritten.",
            only_with=("into", "existing"),
        ),
    ]


SHARE_BACKUPS = Kind(
    "share-backups",
    "share backup",
    _OF_SHARES,
    {"Share": ref("shares", "share_id"), "Size": gib(), "Created": CREATED},
    about="Copies of shares in the backup repository.",
    empty="Back a share up on its own page, or with a schedule.",
    sorts=_SORTS,
    facts={"Description": DESCRIPTION},
    parent=lambda backup: Ref("shares", backup["share_id"]),
    banner=_progress,
    actions=[
        Action(
            "restore",
            "Restore",
            action_on(_OF_SHARES, "restore"),
            warning="The share's files are replaced by these. What was written since is lost.",
            facts=lambda x: {"Share": Ref("shares", x["share_id"]), "Backed up": CREATED(x)},
        ),
        actions.editing(_OF_SHARES, "share_backup"),
        actions.deletion(_OF_SHARES, "backup", _LOST),
    ],
)
VOLUME_BACKUPS = Kind(
    "volume-backups",
    "volume backup",
    _OF_VOLUMES,
    {"Volume": ref("volumes", "volume_id"), "Size": gib(), "Created": CREATED},
    about="Copies of volumes in the backup repository. They outlast their volumes.",
    empty="Back a volume up on its own page, or with a schedule.",
    sorts=_SORTS,
    facts={"Description": DESCRIPTION},
    owner=_OWNER,
    banner=_progress,
    actions=[
        Action(
            "restore",
            "Restore",
            Request("POST", _OF_VOLUMES + "/{id}/restore", "restore"),
            _restore_target,
            body=lambda _, values: {key: values[key] for key in values.keys() - {"into"}},
            makes="volumes",
            made_id=lambda restore: restore["volume_id"],
        ),
        actions.editing(_OF_VOLUMES, "backup"),
        actions.deletion(_OF_VOLUMES, "backup", _LOST),
    ],
)
CLOUD_BACKUPS = Kind(
    "cloud-backups",
    "cloud backup",
    _COPIES,
    {
        "Size": field("bytes", cells.amount_of_bytes),
        "Added": field("added_bytes", cells.amount_of_bytes),
        "Created": CREATED,
    },
    about="The cloud's own records and images, from which it can be recovered.",
    empty="Create a schedule that backs up the cloud.",
    listed_at="",
    where={"resource_type": "cloud"},
    is_for_admins=True,
    sorts={"Created": "created_at"},
    label=lambda backup: f"Backup {backup['id'][:8]}",
    status=lambda backup: Status("available" if backup["progress"] == 100 else "creating"),
    owner=None,
    actions=[actions.deletion(_COPIES, "backup", _LOST)],
)
