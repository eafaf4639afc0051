"""The pages of share servers."""

from dataclasses import replace

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.cells import (
    CREATED,
    Code,
    Ref,
    Status,
    copyable,
    field,
    ref,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.share import common
from skerry.dashboard.pages.share.common import API

_SERVERS = f"{API}/share-servers"
_DEMANDS = {"writable": True, "preserve_snapshots": True}  # Every migration of a server meets them.


def _backends(api: ApiClient) -> list[Option]:
    pools = common.pools(api, with_servers=True)
    return forms.words(*dict.fromkeys(pool.value.partition("#")[0] for pool in pools))


def _project_of(network: Item) -> str:
    project = network.api.find(f"/identity/v3/projects/{network['project_id']}")
    return f"project {project['name']}" if project else ""


def _server_to_manage(blank: Item) -> list[Field]:
    return [
        Field("host", "Back end", "select", _backends(blank.api), required=True, is_checked=False),
        Field(
            "identifier",
            "Identifier",
            required=True,
            hint="Its network namespace, or the identifier that it had when it was unmanaged.",
            error_phrases=["already managed"],
        ),
        Field(
            "share_network_id",
            "Share network",
            "select",
            Picker("share-networks", {"all_tenants": 1}, note=_project_of),
            required=True,
            blank="Choose the network, whose project gets the server",
            is_checked=False,
            error_phrases=["subnet"],
        ),
    ]


def _needed_to_manage(server: Item) -> dict[str, str]:
    return {
        "Back end": server["host"],
        "Identifier": server["identifier"],
        "Share network": server["share_network_name"],
    }


def _migration(server: Item) -> list[Field]:
    """Its own back end comes last, since that is only for a move to another share network."""
    backends = sorted(_backends(server.api), key=lambda each: each.value == server["host"])
    return [
        Field(
            "host",
            "Destination",
            "select",
            backends,
            required=True,
            error_phrases=["back end"],
        ),
        common.new_network_field(server),
        Field(
            "nondisruptive",
            "Clients must not notice",
            "flag",
            hint="It is refused if the addresses would change, or if a share is exported over SMB.",
        ),
    ]


def _panels(server: Item) -> list[Panel]:
    own = {"share_server_id": server["id"], "all_tenants": 1}
    instances = [
        (
            Ref("shares", each["share_id"]),
            "Replica" if each["is_replica"] else "Copy for a migration",
            Status(each["status"]),
        )
        for each in server.api.all(f"/skerry/v1/share-servers/{server['id']}/instances")
    ]
    others = [
        Panel("Shares in the recycle bin", "", "recycle-bin", own),
        Panel(
            "Replicas and migrations",
            "",
            headings=("Share", "What it is", "Status"),
            rows=instances,
        ),
        Panel("Share groups", "", "share-groups", own),
    ]
    if server["status"] == "server_migrating_to":
        coming = own | {"share_server_id": server["source_share_server_id"]}
        return [Panel("Shares that are being copied to it", "", "shares", coming), *others]
    return [Panel("Shares", "It exports no share of its own.", "shares", own), *others]


SERVERS = Kind(
    "share-servers",
    "share server",
    _SERVERS,
    {
        "Back end": field("host", Code),
        "Share network": ref("share-networks", "share_network_id"),
        "Created": CREATED,
    },
    about="The file servers that export shares on tenants' own networks.",
    empty="One is built for the first share on each share network. You can also bring your own.",
    listed_at="",
    spans_projects=True,
    sorts={"Status": "status", "Back end": "host", "Created": "created_at"},
    label=lambda server: (
        server["identifier"] if server["is_imported"] else f"Share server {server['id'][:8]}"
    ),
    facts={
        "Identifier": field("identifier", copyable),
        "Deleted when idle": cells.yes_or_no("is_auto_deletable"),
        "Migration": common.migration_state,
    },
    banner=lambda server: (
        server["status"] == "server_migrating"
        and common.migration_banner(_SERVERS, server, "server")
    ),
    panels=_panels,
    creations=[
        Action(
            "manage",
            "Manage Share Server",
            Request("POST", f"{_SERVERS}/manage", "share_server"),
            _server_to_manage,
            about="Bring in a file server that runs already. Its ports must exist.",
            makes="share-servers",
        )
    ],
    actions=[
        Action(
            "migrate",
            "Migrate",
            action_on(_SERVERS, "migration_start"),
            _migration,
            about="It is copied while clients write, and moves when you complete the migration.",
            body=lambda _, values: values | _DEMANDS,
        ),
        *common.migration_end(
            _SERVERS,
            "The server is stopped while the last changes are copied, and clients wait.",
            "share-servers",
        ),
        replace(
            common.unmanage(_SERVERS, "share server", _needed_to_manage),
            label="Unmanage Share Server",
            fields=lambda _: [
                Field("force", "Force", "flag", hint="Go on even if the driver fails.")
            ],
        ),
        actions.deletion(_SERVERS, "share server", "It is stopped, and its ports are freed."),
    ],
)
