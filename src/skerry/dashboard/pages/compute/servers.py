"""The pages of servers."""

import base64
import math

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    Code,
    Moment,
    Progress,
    Ref,
    Status,
    field,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Kind, by_name
from skerry.dashboard.pages.compute import consoles, devices, server_actions
from skerry.dashboard.pages.network import networks
from skerry.dashboard.pages.volume import volumes

_SERVERS = "/compute/v2.1/servers"
_TASK = "OS-EXT-STS:task_state"
_IMAGES = Picker("images", {"status": "active"})


def _new_server(blank: Item) -> list[Field]:
    project_id = blank.api.caller.project_id
    sources = forms.labelled({"image": "Image", "volume": "Volume"})
    disks = volumes.sized("volumes", bootable="true")
    return [
        forms.name_field(required=True),
        Field("source", "Boot from", "radio", sources, default="image", is_checked=False),
        Field("imageRef", "Image", "select", _IMAGES, required=True, only_with=("source", "image")),
        Field("volume", "Volume", "select", disks, required=True, only_with=("source", "volume")),
        server_actions.FLAVOR,
        Field(
            "networks",
            "Networks",
            "many",
            networks.usable(project_id),
            required=True,
            error_phrases=["network"],
        ),
        Field(
            "security_groups",
            "Security groups",
            "many",
            Picker("security-groups", {"project_id": project_id}),
            hint="With none chosen, it is in the group default.",
            is_checked=False,
        ),
        forms.zone_field(blank.api, "compute"),
        Field("key_name", "Key pair", "select", Picker("key-pairs"), is_checked=False),
        Field(
            "user_data",
            "User data",
            "area",
            hint="A cloud-init file or a script, for its first boot.",
        ),
    ]


def _server_body(_: Item, values: Json) -> Json:
    body = {key: value for key, value in values.items() if key not in ("source", "volume")}
    body["networks"] = [{"uuid": each} for each in values["networks"]]
    if "security_groups" in values:
        body["security_groups"] = [{"name": each} for each in values["security_groups"]]
    if "user_data" in values:
        body["user_data"] = base64.b64encode(values["user_data"].encode()).decode()
    if "volume" in values:
        root = {"source_type": "volume", "uuid": values["volume"], "boot_index": 0}
        body["block_device_mapping_v2"] = [root]
    return body


def _shutdowns(server: Item) -> list[Json]:
    return server.api.find(f"/skerry/v1/servers/{server['id']}/shutdowns") or []


def _countdown(server: Item) -> Progress | None:
    for each in _shutdowns(server) if server[_TASK] else ():
        if each["outcome"] == "waiting" and each["timeout"]:
            left = max(0, math.ceil(each["timeout"] - each["seconds"]))
            return Progress(f"{left} s left to shut down", each["seconds"] / each["timeout"])
    return None


def _status(server: Item) -> Status:
    if not server[_TASK]:
        return Status(server["status"].lower())
    countdown = _countdown(server)
    return Status(server[_TASK].replace("-", " "), countdown.text if countdown else None, "busy")


def _last_shutdown(server: Item) -> Status | None:
    ended = [each for each in _shutdowns(server) if each["outcome"] in ("clean", "forced")]
    return Status(ended[-1]["outcome"], ended[-1]["summary"]) if ended else None


def _flavor(server: Item) -> str:
    return str(server["flavor"]["original_name"])


SERVERS = Kind(
    "servers",
    "server",
    _SERVERS,
    {
        "Flavor": _flavor,
        "Addresses": lambda server: [
            Code(each["addr"]) for held in server["addresses"].values() for each in held
        ],
        "Zone": field("OS-EXT-AZ:availability_zone"),
        "Created": field("created", Moment),
    },
    about="Virtual machines, which get the chance to shut down cleanly.",
    empty="Upload an image, and then create a server from it.",
    sorts=by_name(Name="display_name", Status="vm_state", Zone="availability_zone"),
    status=_status,
    facts={
        "Description": DESCRIPTION,
        "Image": field("image", lambda image: Ref("images", image["id"])),
        "Host": field("OS-EXT-SRV-ATTR:host", Code),
        "Key pair": field("key_name"),
        "Locked": lambda server: server["locked"] and (server["locked_reason"] or "Yes"),
        "Last shutdown": _last_shutdown,
    },
    owner="tenant_id",
    banner=_countdown,
    panels=devices.panels,
    creations=[
        Action(
            "new",
            "Create server",
            Request("POST", _SERVERS, "server"),
            _new_server,
            body=_server_body,
            makes="servers",
        )
    ],
    actions=[*consoles.ACTIONS, *server_actions.ACTIONS],
    panel_actions=devices.ACTIONS,
    is_explained=True,
)
