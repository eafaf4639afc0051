"""The pages of share servers."""

from dataclasses import replace

from skerry.dashboard import forms
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import CREATED, Code, copyable, field, ref
from skerry.dashboard.forms import Action, Field, Request, action_on
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages import share_choices
from skerry.dashboard.pages.share_choices import API

_SERVERS = f"{API}/share-servers"


def _server_to_manage(blank: Item) -> list[Field]:
    pools = share_choices.pools(blank.api, with_servers=True)
    hosts = forms.words(*dict.fromkeys(pool.value.partition("#")[0] for pool in pools))
    networks = forms.options(blank.api.all(f"{API}/share-networks", all_tenants=1))
    return [
        Field("host", "Back end", "select", hosts, required=True),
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
            networks,
            required=True,
            error_phrases=["subnet"],
        ),
    ]


def _shares(server: Item) -> list[Item]:
    return server.related(f"{API}/shares/detail", share_server_id=server["id"], all_tenants=1)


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
    is_paged=False,
    spans_projects=True,
    label=lambda server: f"Share server {server['id'][:8]}",
    facts={
        "Identifier": field("identifier", copyable),
        "Deleted when idle": lambda server: "Yes" if server["is_auto_deletable"] else "No",
    },
    panels=lambda server: [Panel("Shares", "It has no shares.", "shares", _shares(server))],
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
            "unmanage",
            "Unmanage Share Server",
            action_on(_SERVERS, "unmanage"),
            lambda _: [Field("force", "Force", "flag", hint="Go on even if the driver fails.")],
            warning="Skerry forgets the server. It runs on, and can be managed again.",
            when=lambda server: not _shares(server),
            removes=True,
        ),
        replace(
            forms.deletion(_SERVERS, "share server", "It is stopped, and its ports are freed."),
            when=lambda server: not _shares(server),
        ),
    ],
)
