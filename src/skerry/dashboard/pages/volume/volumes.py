"""The pages of volumes."""

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    ZONE,
    Code,
    Ref,
    field,
    gib,
    ref,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.protection import backups, schedules, transfers
from skerry.dashboard.pages.volume import snapshots

_VOLUMES = "/volume/v3/volumes"
_ATTACHMENTS = "/compute/v2.1/servers/{server}/os-volume_attachments"
_OWNER = "os-vol-tenant-attr:tenant_id"


def sized(slug: str, **where: str | int) -> Picker:
    return Picker(slug, where, note=lambda each: f"{each['size']} GiB")


def _new_volume(blank: Item) -> list[Field]:
    sources = {
        "imageRef": ("Image", Picker("images", {"status": "active"})),
        "snapshot_id": ("Snapshot", sized("volume-snapshots")),
        "source_volid": ("Volume", sized("volumes")),
        "source_replica": ("Replica", sized("volumes")),
    }
    kinds = [Option("blank", "Empty"), *(Option(key, each[0]) for key, each in sources.items())]
    return [
        forms.name_field(),
        Field("source", "Start from", "radio", kinds, default="blank", is_checked=False),
        *(
            Field(key, label, "select", picker, required=True, only_with=("source", key))
            for key, (label, picker) in sources.items()
        ),
        forms.size_field("size", "Size in GiB", 1),
        Field(
            "volume_type",
            "Volume type",
            "select",
            [Option(x["id"], _type_name(x["name"])) for x in blank.api.all("/volume/v3/types")],
            blank="The default, or the source's",
        ),
        forms.zone_field(blank.api, "volume"),
        forms.DESCRIPTION,
    ]


def _type_name(name: str) -> str:
    return "Default" if name == "__DEFAULT__" else name


def _servers(volume: Item) -> list[Ref | str]:
    return [
        Ref("servers", each["server_id"]) if each["server_id"] else each["host_name"]
        for each in volume["attachments"]
    ]


def _attached(volume: Item) -> list[Field]:
    found = (f"/compute/v2.1/servers/{each['server_id']}" for each in volume["attachments"])
    servers = forms.options(filter(None, map(volume.api.find, found)))
    return [Field("server", "Server", "select", servers, required=True)]


def _attachable(volume: Item) -> list[Field]:
    servers = Picker("servers", forms.of_same_project(volume, _OWNER))
    return [Field("server", "Server", "select", servers, required=True, error_phrases=["zone"])]


def _panels(volume: Item) -> list[Panel]:
    return [
        snapshots.panel(volume),
        backups.panel(volume, "volume"),
        schedules.panel(volume),
        transfers.panel(volume, "volume"),
    ]


def _banner(volume: Item) -> str | None:
    if volume["status"] != "error_extending":
        return None
    return "Its data is as it was. Extend it again to make it usable."


VOLUMES = Kind(
    "volumes",
    "volume",
    _VOLUMES,
    {
        "Size": gib(),
        "Type": field("volume_type", _type_name),
        "Zone": ZONE,
        "Attached to": _servers,
        "Created": CREATED,
    },
    about="Disks that outlive the servers that they are attached to.",
    empty="Create an empty one, or one from an image, and attach it to a server.",
    sorts=by_name(Status="status", Size="size"),
    facts={
        "Description": DESCRIPTION,
        "Host": field("os-vol-host-attr:host", Code),
        "Bootable": cells.yes_or_no("bootable"),
        "From snapshot": ref("volume-snapshots", "snapshot_id"),
        "From volume": ref("volumes", "source_volid"),
        "From image": lambda volume: ref("images", "image_id")(
            Item(volume.api, volume.get("volume_image_metadata", {}))
        ),
        "Replication": field("replication_status", str.capitalize),
    },
    owner=_OWNER,
    banner=_banner,
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create volume",
            Request("POST", _VOLUMES, "volume"),
            _new_volume,
            makes="volumes",
        )
    ],
    actions=[
        Action(
            "extend",
            "Extend",
            action_on(_VOLUMES, "os-extend"),
            lambda volume: [forms.extension_field(volume, 1)],
        ),
        Action(
            "attach",
            "Attach",
            Request("POST", _ATTACHMENTS, "volumeAttachment"),
            _attachable,
            body=lambda volume, _: {"volumeId": volume["id"]},
        ),
        Action(
            "detach",
            "Detach",
            Request("DELETE", _ATTACHMENTS + "/{id}"),
            _attached,
            warning="Unmount it in the guest first, or what is still cached there is lost.",
            when=lambda volume: volume["attachments"],
            body=actions.no_body,
        ),
        actions.editing(_VOLUMES, "volume"),
        backups.OF_VOLUME,
        schedules.of("volume"),
        transfers.offer("volume"),
        actions.status_reset(_VOLUMES, "os-reset_status", "status", "available", "in-use", "error"),
        actions.deletion(
            _VOLUMES, "volume", "All its data is deleted, and cannot be brought back."
        ),
    ],
    panel_actions=[snapshots.TAKE],
    is_explained=True,
)
