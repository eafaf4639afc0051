"""The pages of servers."""

import base64
import math
from collections.abc import Callable
from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.cells import Code, Console, Moment, Progress, Ref, Status, field
from skerry.dashboard.forms import Action, Field, Option, Request, action_on, is_in
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages import images, networks, volumes

_SERVERS, _FLAVORS = "/compute/v2.1/servers", "/compute/v2.1/flavors/detail"
_TASK = "OS-EXT-STS:task_state"
_CONSOLE_LINES = 1000
_SHUTDOWN = Field(
    "shutdown_type",
    "Shutdown",
    "radio",
    [
        Option("SOFT", "Clean", "The guest is asked, and is given time"),
        Option("HARD", "Immediate", "The power is cut, and unsaved data is lost"),
    ],
    default="SOFT",
    error_phrases=["HARD stop"],
)


def _flavor_field(api: ApiClient, but: str | None = None) -> Field:
    found = sorted(api.all(_FLAVORS), key=lambda each: (each["ram"], each["disk"]))
    flavors = forms.options(
        (each for each in found if each["name"] != but),
        lambda each: f"{each['vcpus']} vCPU, {each['ram']} MiB, {each['disk']} GiB disk",
    )
    error_phrases = ["flavor", "cores", "for ram", "cannot shrink"]
    return Field(
        "flavorRef", "Flavor", "select", flavors, required=True, error_phrases=error_phrases
    )


def _new_server(blank: Item) -> list[Field]:
    api = blank.api
    sources = [Option("image", "Image"), Option("volume", "Volume")]
    pictures = forms.options(api.all(images.PATH, status="active"))
    disks = forms.options(api.all(volumes.PATH, status="available", bootable="true"))
    nets = forms.options(api.all(networks.PATH), lambda each: ", ".join(networks.ranges(api, each)))
    keys = forms.words(*(each["keypair"]["name"] for each in api.all("/compute/v2.1/os-keypairs")))
    return [
        forms.name_field(required=True),
        Field("source", "Boot from", "radio", sources, default="image"),
        Field("imageRef", "Image", "select", pictures, True, only_with=("source", "image")),
        Field("volume", "Volume", "select", disks, True, only_with=("source", "volume")),
        _flavor_field(api),
        Field("networks", "Networks", "many", nets, required=True, error_phrases=["network"]),
        forms.zone_field(api, "compute"),
        Field("key_name", "Key pair", "select", keys),
        Field("user_data", "User data", "area", hint="It is put on the guest's config drive."),
    ]


def _server_body(_: Item, values: Json) -> Json:
    body = {key: value for key, value in values.items() if key not in ("source", "volume")}
    body["networks"] = [{"uuid": each} for each in values["networks"]]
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


def _panels(server: Item) -> list[Panel]:
    ids = [each["id"] for each in server["os-extended-volumes:volumes_attached"]]
    found = filter(None, (server.api.find(f"{volumes.PATH}/{each}") for each in ids))
    disks = [Item(server.api, each) for each in found]
    empty = "Attach one from its own page."
    return [Panel("Volumes", empty, volumes.VOLUMES.slug, disks, omit=["Attached to"])]


def _console(server: Item) -> Console:
    request = {"os-getConsoleOutput": {"length": _CONSOLE_LINES}}
    return Console(server.api.call("POST", f"{_SERVERS}/{server['id']}/action", request))


def _at_rest(*statuses: str) -> Callable[[Item], bool]:
    return lambda server: not server[_TASK] and server["status"] in statuses


def _simple(label: str, name: str, *statuses: str) -> Action:
    slug = label.lower().replace(" ", "-")
    return Action(slug, label, action_on(_SERVERS, name), when=_at_rest(*statuses))


def _powering_off(name: str, about: str) -> Action:
    request, when = action_on(_SERVERS, name), _at_rest("ACTIVE", "SHUTOFF")
    return Action(name, name.capitalize(), request, lambda _: [_SHUTDOWN], about, when=when)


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
    status=_status,
    facts={
        "Image": field("image", lambda image: Ref("images", image["id"])),
        "Host": field("OS-EXT-SRV-ATTR:host", Code),
        "Key pair": field("key_name"),
        "Last shutdown": _last_shutdown,
    },
    owner="tenant_id",
    banner=_countdown,
    panels=_panels,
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
    actions=[
        Action(
            "console",
            "Console log",
            action_on(_SERVERS, "os-getConsoleOutput"),
            when=lambda server: server["hostId"] and server["status"] != "BUILD",
            shows=_console,
        ),
        _simple("Start", "os-start", "SHUTOFF"),
        replace(
            _powering_off("os-stop", "Its disks are kept."),
            name="stop",
            label="Stop",
            when=is_in("ACTIVE"),
        ),
        replace(
            _powering_off(
                "rescue", "It boots from a fresh copy of its image, with its own disk attached."
            ),
            then=lambda _server, _values, password: f"The rescue password is {password}",
        ),
        _simple("Unrescue", "unrescue", "RESCUE"),
        replace(
            _powering_off("resize", "It restarts in the new flavor. You then confirm or revert."),
            fields=lambda server: [_flavor_field(server.api, _flavor(server)), _SHUTDOWN],
        ),
        _powering_off("migrate", "It restarts on another host. You then confirm or revert."),
        replace(
            _simple("Confirm resize", "confirmResize", "VERIFY_RESIZE"),
            warning="The server's former disks are deleted, and there is no going back.",
        ),
        replace(
            _simple("Revert resize", "revertResize", "VERIFY_RESIZE"),
            warning="What was written to its local disks since the move is lost.",
        ),
        _powering_off("shelve", "Its disk is kept as an image, and it leaves its host."),
        _simple("Unshelve", "unshelve", "SHELVED", "SHELVED_OFFLOADED"),
        forms.deletion(
            _SERVERS, "server", "Its local disks are deleted, and cannot be brought back."
        ),
    ],
    is_explained=True,
)
