"""What is attached to a server: volumes, shares, interfaces and security groups."""

import shlex
from collections.abc import Callable, Sequence

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    Code,
    Ref,
    Shortcut,
    copyable,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Panel
from skerry.dashboard.pages.network import networks
from skerry.dashboard.pages.volume import volumes

_SERVERS = "/compute/v2.1/servers"
_SERVER = _SERVERS + "/{id}"


def _read(server: Item, part: str) -> list[Json]:
    return server.api.all(f"{_SERVERS}/{server['id']}/{part}")


def _choice(
    name: str, label: str, options: Callable[[Item], Sequence[Option] | Picker]
) -> Callable[[Item], list[Field]]:
    return lambda server: [Field(name, label, "select", options(server), required=True)]


def _volumes(server: Item) -> list[Item]:
    attached = server["os-extended-volumes:volumes_attached"]
    return list(filter(None, (volumes.VOLUMES.find(server.api, each["id"]) for each in attached)))


def _addresses(interface: Json) -> list[str]:
    return [each["ip_address"] for each in interface["fixed_ips"]]


def _interfaces(server: Item) -> list[Option]:
    return [
        Option(x["port_id"], ", ".join(_addresses(x)) or x["mac_addr"])
        for x in _read(server, "os-interface")
    ]


def _shares(server: Item) -> list[Option]:
    ids = (each["share_id"] for each in _read(server, "shares"))
    return forms.options(
        server.api.find(f"/share/v2/shares/{each}") or {"id": each} for each in ids
    )


_ATTACH_VOLUME = Action(
    "attach-volume",
    "Attach volume",
    Request("POST", f"{_SERVER}/os-volume_attachments", "volumeAttachment"),
    _choice(
        "volumeId",
        "Volume",
        lambda server: volumes.sized("volumes", **forms.of_same_project(server, "tenant_id")),
    ),
)
_ATTACH_INTERFACE = Action(
    "attach-interface",
    "Attach interface",
    Request("POST", f"{_SERVER}/os-interface", "interfaceAttachment"),
    _choice("net_id", "Network", lambda server: networks.usable(server["tenant_id"])),
)
_DETACH_INTERFACE = Action(
    "detach-interface",
    "Detach interface",
    Request("DELETE", _SERVER + "/os-interface/{port_id}"),
    _choice("port_id", "Interface", _interfaces),
    warning="Its connections break, and the server may lose its address.",
    body=actions.no_body,
)
_ATTACH_SHARE = Action(
    "attach-share",
    "Attach share",
    Request("POST", f"{_SERVER}/shares", "share"),
    lambda server: [
        *_choice(
            "share_id",
            "Share",
            lambda _: Picker("shares", forms.of_same_project(server, "tenant_id")),
        )(server),
        Field(
            "tag", "Tag", hint="The name by which the guest mounts it. By default, the share's ID."
        ),
    ],
    about="The guest mounts it with virtiofs, and needs no network for that.",
)
_DETACH_SHARE = Action(
    "detach-share",
    "Detach share",
    Request("DELETE", _SERVER + "/shares/{share_id}"),
    _choice("share_id", "Share", _shares),
    body=actions.no_body,
)
_ADD_GROUP = Action(
    "add-group",
    "Add security group",
    action_on(_SERVERS, "addSecurityGroup"),
    _choice(
        "name",
        "Security group",
        lambda server: Picker("security-groups", {"project_id": server["tenant_id"]}),
    ),
)
_REMOVE_GROUP = Action(
    "remove-group",
    "Remove security group",
    action_on(_SERVERS, "removeSecurityGroup"),
    _choice("name", "Security group", lambda server: forms.options(_groups(server))),
    warning="What only this group lets in or out is blocked.",
)
ACTIONS = [
    _ATTACH_VOLUME,
    _ATTACH_INTERFACE,
    _DETACH_INTERFACE,
    _ATTACH_SHARE,
    _DETACH_SHARE,
    _ADD_GROUP,
    _REMOVE_GROUP,
]


def _groups(server: Item) -> list[Json]:
    return _read(server, "os-security-groups")


def panels(server: Item) -> list[Panel]:
    interfaces = [
        (
            Ref("networks", each["net_id"]),
            list(map(Code, _addresses(each))),
            Code(each["mac_addr"]),
            Shortcut(_DETACH_INTERFACE, {"port_id": each["port_id"]}),
        )
        for each in _read(server, "os-interface")
    ]
    shares = [
        (
            Ref("shares", each["share_id"]),
            copyable(shlex.join(["mount", "-t", "virtiofs", each["tag"], "/mnt"])),
            Shortcut(_DETACH_SHARE, {"share_id": each["share_id"]}),
        )
        for each in _read(server, "shares")
    ]
    groups = [
        (Ref("security-groups", each["id"]), Shortcut(_REMOVE_GROUP, {"name": each["id"]}))
        for each in _groups(server)
    ]
    return [
        Panel(
            "Volumes",
            "It has none.",
            "volumes",
            items=_volumes(server),
            actions=[_ATTACH_VOLUME],
            omit=["Attached to"],
        ),
        Panel(
            "Interfaces",
            "It is on no network.",
            headings=("Network", "Addresses", "MAC address", ""),
            rows=interfaces,
            actions=[_ATTACH_INTERFACE],
        ),
        Panel(
            "Security groups",
            "It is in none.",
            headings=("Name", ""),
            rows=groups,
            actions=[_ADD_GROUP],
        ),
        Panel(
            "Attached shares",
            "It has none.",
            headings=("Share", "Mount command", ""),
            rows=shares,
            actions=[_ATTACH_SHARE],
        ),
    ]
