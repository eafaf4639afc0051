"""What administrators do to shares: manage, unmanage and migrate."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.pages.share import common
from skerry.dashboard.pages.share.common import API, SHARES_PATH

_DEMANDS = {
    "writable": "The share must stay writable",
    "preserve_metadata": "Files must keep their metadata",
    "preserve_snapshots": "Snapshots must move too",
    "nondisruptive": "Clients must not notice",
}


def _share_to_manage(blank: Item) -> list[Field]:
    api = blank.api
    servers = Picker("share-servers", note=lambda x: f"{x['host']}, {x['share_network_name']}")
    return [
        forms.name_field(),
        Field(
            "service_host",
            "Pool",
            "select",
            common.pools(api),
            required=True,
            is_checked=False,
            error_phrases=["pool"],
        ),
        Field("export_path", "Export location", required=True, error_phrases=["already managed"]),
        Field("protocol", "Protocol", "radio", common.PROTOCOLS, default="NFS", is_checked=False),
        replace(common.type_field(api), is_checked=False),
        Field(
            "share_server_id",
            "Share server",
            "select",
            servers,
            required=True,
            hint="The managed server that exports it. The share goes to that server's project.",
            only_with=("share_type", common.WITH_SERVERS),
            is_checked=False,
        ),
        Field(
            "project_id",
            "Project",
            "select",
            Picker("projects"),
            required=True,
            blank="Choose the project that gets the share",
            only_with=("share_type", common.WITHOUT_SERVERS),
            is_checked=False,
        ),
    ]


def _for_servers_project(blank: Item, values: Json) -> Json:
    if server_id := values.get("share_server_id"):
        return values | {
            "project_id": blank.api.get(f"{API}/share-servers/{server_id}")["project_id"]
        }
    return values


def _needed_to_manage(share: Item) -> dict[str, str]:
    api = share.api
    exports = api.all(f"{SHARES_PATH}/{share['id']}/export_locations")
    server = share["share_server_id"] and api.find(
        f"{API}/share-servers/{share['share_server_id']}"
    )
    return {
        "Pool": share["host"],
        "Export location": exports[0]["path"] if exports else "",
        "Protocol": share["share_proto"],
        "Share type": share["share_type_name"],
        "Share server": server["identifier"] if server else "",
    }


def _migration(share: Item) -> list[Field]:
    api = share.api
    pools = [each for each in common.pools(api) if each.value != share["host"]]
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
            "new_share_type_id",
            "New share type",
            "select",
            common.types(api),
            blank="Keep the present one",
        ),
        common.new_network_field(share),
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
    now = share.api.call("GET", f"{SHARES_PATH}/{share['id']}")
    if now["task_state"] != "migration_error":
        return None
    return "The migration could not start. The reason is under Migration."


MANAGE = Action(
    "manage",
    "Manage share",
    Request("POST", f"{SHARES_PATH}/manage", "share"),
    _share_to_manage,
    about="Bring in a share that is on a back end already.",
    body=_for_servers_project,
    makes="shares",
)
UNMANAGE = common.unmanage(SHARES_PATH, "share", _needed_to_manage)
MIGRATION = [
    Action(
        "migrate",
        "Migrate",
        action_on(SHARES_PATH, "migration_start"),
        _migration,
        about="The data is copied first. The share moves when you complete the migration.",
        then=_after_migration_start,
        is_minor=True,
    ),
    *common.migration_end(
        SHARES_PATH, "The export locations change, so clients must mount the share again."
    ),
]
