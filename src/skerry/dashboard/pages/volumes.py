"""Volumes and their snapshots."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import CREATED, ZONE, Code, Ref, field, gib, ref
from skerry.dashboard.forms import Action, Field, Option, Request, action_on, is_in
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages import images

PATH, _SNAPSHOTS = "/volume/v3/volumes", "/volume/v3/snapshots"
_SERVERS = "/compute/v2.1/servers"


def _new_volume(blank: Item) -> list[Field]:
    api = blank.api
    volumes = api.all(f"{PATH}/detail")
    sources = {
        "imageRef": ("Image", api.all(images.PATH, status="active")),
        "snapshot_id": ("Snapshot", api.all(_SNAPSHOTS, status="available")),
        "source_volid": ("Volume", volumes),
        "source_replica": ("Replica", [each for each in volumes if each["replication_status"]]),
    }
    kinds = [Option("blank", "Empty"), *(Option(key, each[0]) for key, each in sources.items())]
    return [
        forms.name_field(),
        Field("source", "Start from", "radio", kinds, default="blank"),
        *(
            Field(key, label, "select", _sized(key, found), True, only_with=("source", key))
            for key, (label, found) in sources.items()
        ),
        forms.size_field("size", "Size in GiB", 1),
        Field(
            "volume_type",
            "Volume type",
            "select",
            forms.options(api.all("/volume/v3/types")),
            blank="The default, or the source's",
        ),
        forms.zone_field(api, "volume"),
        Field("description", "Description"),
    ]


def _sized(source: str, found: list[Json]) -> list[Option]:
    return forms.options(found, lambda each: "" if source == "imageRef" else f"{each['size']} GiB")


def _servers(volume: Item) -> list[Ref | str]:
    return [
        Ref("servers", each["server_id"]) if each["server_id"] else each["host_name"]
        for each in volume["attachments"]
    ]


def _attached(volume: Item) -> list[Field]:
    found = (f"{_SERVERS}/{each['server_id']}" for each in volume["attachments"])
    servers = forms.options(filter(None, map(volume.api.find, found)))
    return [Field("server", "Server", "select", servers, required=True)]


def _attachable(volume: Item) -> list[Field]:
    servers = forms.options(volume.api.all(_SERVERS))
    return [Field("server", "Server", "select", servers, required=True, error_phrases=["server"])]


_TAKE_SNAPSHOT = Action(
    "snapshot",
    "Take snapshot",
    Request("POST", _SNAPSHOTS, "snapshot"),
    lambda _: [forms.name_field(), Field("description", "Description")],
    when=is_in("available", "in-use"),
    body=lambda volume, values: values | {"volume_id": volume["id"]},
)


def _panels(volume: Item) -> list[Panel]:
    found = volume.related(_SNAPSHOTS, volume_id=volume["id"], all_tenants=1)
    empty = "A snapshot keeps the volume as it is at one moment."
    return [Panel("Snapshots", empty, SNAPSHOTS.slug, found, actions=[_TAKE_SNAPSHOT])]


_DELETE = forms.deletion(PATH, "volume", "All its data is deleted, and cannot be brought back.")

VOLUMES = Kind(
    "volumes",
    "volume",
    PATH,
    {
        "Size": gib(),
        "Type": field("volume_type"),
        "Zone": ZONE,
        "Attached to": _servers,
        "Created": CREATED,
    },
    about="Disks that outlive the servers that they are attached to.",
    empty="Create an empty one, or one from an image, and attach it to a server.",
    facts={
        "Description": field("description"),
        "Host": field("os-vol-host-attr:host", Code),
        "Bootable": lambda volume: "Yes" if volume["bootable"] == "true" else "No",
        "From snapshot": ref("volume-snapshots", "snapshot_id"),
        "From volume": ref("volumes", "source_volid"),
        "From image": lambda volume: ref("images", "image_id")(
            Item(volume.api, volume.get("volume_image_metadata", {}))
        ),
        "Replication": field("replication_status", str.capitalize),
    },
    owner="os-vol-tenant-attr:tenant_id",
    panels=_panels,
    creations=[
        Action(
            "new", "Create volume", Request("POST", PATH, "volume"), _new_volume, makes="volumes"
        )
    ],
    actions=[
        Action(
            "extend",
            "Extend",
            action_on(PATH, "os-extend"),
            lambda volume: [forms.extension_field(volume, 1)],
            when=is_in("available", "in-use"),
        ),
        Action(
            "attach",
            "Attach",
            Request("POST", _SERVERS + "/{server}/os-volume_attachments", "volumeAttachment"),
            _attachable,
            when=lambda volume: (
                volume["status"] == "available"
                or (volume["multiattach"] and volume["status"] == "in-use")
            ),
            body=lambda volume, _: {"volumeId": volume["id"]},
        ),
        Action(
            "detach",
            "Detach",
            Request("DELETE", _SERVERS + "/{server}/os-volume_attachments/{id}"),
            _attached,
            warning="Unmount it in the guest first, or what is still cached there is lost.",
            when=is_in("in-use"),
        ),
        replace(_DELETE, when=lambda volume: not volume["attachments"]),
    ],
    panel_actions=[_TAKE_SNAPSHOT],
    is_explained=True,
)
SNAPSHOTS = Kind(
    "volume-snapshots",
    "volume snapshot",
    _SNAPSHOTS,
    {"Size": gib(), "Created": CREATED},
    facts={"Description": field("description")},
    owner="os-extended-snapshot-attributes:project_id",
    parent=lambda snapshot: Ref("volumes", snapshot["volume_id"]),
    actions=[forms.deletion(_SNAPSHOTS, "snapshot", "What only this snapshot holds is lost.")],
)
