"""What administrators do to shares: manage, unmanage and migrate."""

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import Progress
from skerry.dashboard.forms import Action, Field, Option, Request, action_on, is_in
from skerry.dashboard.pages import share_choices
from skerry.dashboard.pages.share_choices import API, WITH_SERVERS

PROTOCOLS = [Option("NFS", "NFS"), Option("CIFS", "SMB (CIFS)")]

_SHARES = f"{API}/shares"
_PROGRESS = action_on(_SHARES, "migration_get_progress")
_COPIED = ("migration_driver_phase1_done", "data_copying_completed")
_DEMANDS = {
    "writable": "The share must stay writable",
    "preserve_metadata": "Files must keep their metadata",
    "preserve_snapshots": "Snapshots must move too",
    "nondisruptive": "Clients must not notice",
}


def _share_to_manage(blank: Item) -> list[Field]:
    api = blank.api
    servers = [
        Option(each["id"], each["identifier"], f"{each['host']}, {each['share_network_name']}")
        for each in api.all(f"{API}/share-servers")
    ]
    projects = forms.options(api.all("/identity/v3/projects"))
    pools = share_choices.pools(api)
    return [
        forms.name_field(),
        Field("service_host", "Pool", "select", pools, required=True, error_phrases=["pool"]),
        Field("export_path", "Export location", required=True, error_phrases=["already managed"]),
        Field("protocol", "Protocol", "radio", PROTOCOLS, default="NFS"),
        share_choices.type_field(api),
        Field(
            "share_server_id",
            "Share server",
            "select",
            servers,
            hint="The server that exports it, which must be managed already.",
            only_with=("share_type", WITH_SERVERS),
        ),
        Field("project_id", "Project", "select", projects, blank="This project"),
    ]


def _migration(share: Item) -> list[Field]:
    api = share.api
    pools = [each for each in share_choices.pools(api) if each.value != share["host"]]
    networks = forms.options(api.all(f"{API}/share-networks", all_tenants=1))
    kept = "Keep the present one"
    return [
        Field(
            "host",
            "Destination",
            "select",
            pools,
            required=True,
            error_phrases=["availability zone"],
        ),
        Field(
            "new_share_type_id", "New share type", "select", share_choices.types(api), blank=kept
        ),
        Field(
            "new_share_network_id",
            "New share network",
            "select",
            networks,
            blank=kept,
            error_phrases=["share network"],
        ),
        *(Field(name, label, "flag") for name, label in _DEMANDS.items()),
        Field("force_host_assisted_migration", "Copy through the host, not by the driver", "flag"),
        Field(
            "force",
            "Force",
            "flag",
            hint="Move it even against its same-host and different-host hints.",
        ),
    ]


def _after_migration_start(share: Item, _values: Json, _reply: object) -> str | None:
    """Manila accepts a migration that no pool fits, and gives the reason in a message."""
    now = share.api.call("GET", f"{_SHARES}/{share['id']}")
    if now["task_state"] != "migration_error":
        return None
    return "The migration could not start. The reason is under Migration."


def migration_state(share: Item) -> list[str]:
    if not (state := share["task_state"]):
        return []
    told = [state.removeprefix("migration_").replace("_", " ").capitalize()]
    if state.endswith("_error"):
        messages = share.api.all("/skerry/v1/messages", resource_id=share["id"], all_tenants=1)
        told += [each["user_message"] for each in messages if "migrat" in each["action_id"]][:1]
    return told


def migration_progress(share: Item) -> Progress | None:
    if share["status"] != "migrating" or not share.api.may(*_PROGRESS):
        return None
    if share["task_state"] in _COPIED:
        return Progress("The data has been copied. Complete the migration, or cancel it.", 1)
    reply = share.api.call(
        "POST", _PROGRESS.path.format_map(share), {"migration_get_progress": None}
    )
    return Progress(f"Migrating: {reply['total_progress']}% copied", reply["total_progress"] / 100)


def unmanage(path: str, noun: str) -> Action:
    warning = (
        f"Skerry forgets the {noun}. Its data stays on the back end, and can be managed again."
    )
    request = action_on(path, "unmanage")
    return Action("unmanage", f"Unmanage {noun}", request, warning=warning, removes=True)


MANAGE_SHARE = Action(
    "manage",
    "Manage share",
    Request("POST", f"{_SHARES}/manage", "share"),
    _share_to_manage,
    about="Bring in a share that is on a back end already.",
    makes="shares",
)
MANAGE_SNAPSHOT = Action(
    "manage-snapshot",
    "Manage snapshot",
    Request("POST", f"{API}/snapshots/manage", "snapshot"),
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
    when=lambda share: share["snapshot_support"] and share["status"] == "available",
    body=lambda share, values: values | {"share_id": share["id"]},
)
MIGRATION = [
    Action(
        "migrate",
        "Migrate",
        action_on(_SHARES, "migration_start"),
        _migration,
        about="The data is copied first. The share moves when you complete the migration.",
        when=is_in("available"),
        then=_after_migration_start,
    ),
    Action(
        "complete-migration",
        "Complete migration",
        action_on(_SHARES, "migration_complete"),
        warning="The export locations change, so clients must mount the share again.",
        when=lambda share: share["task_state"] in _COPIED,
    ),
    Action(
        "cancel-migration",
        "Cancel migration",
        action_on(_SHARES, "migration_cancel"),
        when=is_in("migrating"),
    ),
]
