"""The pages of images."""

from collections.abc import AsyncIterable
from contextlib import suppress

from skerry.core.errors import SkerryError
from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import ApiClient, ApiError
from skerry.dashboard.cells import (
    CREATED,
    field,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, by_name
from skerry.host.disk_images import FORMATS

PATH = "/image/v2/images"


async def receive(
    api: ApiClient, image_id: str, size: int | None, data: AsyncIterable[bytes]
) -> None:
    """Pass an upload on as it arrives. One that fails leaves no empty image behind."""
    path = f"{PATH}/{image_id}"
    headers = {"Content-Type": "application/octet-stream", "Content-Length": str(size or 0)}
    try:
        await api.send("PUT", f"{path}/file", content=data, headers=headers)
    except SkerryError:
        with suppress(ApiError):
            if (await api.send("GET", path)).json()["status"] == "queued":
                await api.send("DELETE", path)
        raise


IMAGES = Kind(
    "images",
    "image",
    PATH,
    {
        "Format": field("disk_format"),
        "Size": field("size", cells.amount_of_bytes),
        "Visibility": field("visibility", str.capitalize),
        "Created": CREATED,
    },
    about="Disks that servers boot from and volumes are made of.",
    empty="Upload a qcow2 or raw image to boot a server from.",
    listed_at="",
    spans_projects=True,
    sorts=by_name(Status="status", Format="disk_format", Size="size"),
    facts={
        "Virtual size": field("virtual_size", cells.amount_of_bytes),
        "MD5": field("checksum", cells.copyable),
    },
    owner="owner",
    creations=[
        Action(
            "new",
            "Upload image",
            Request("POST", PATH),
            lambda _: [
                Field("file", "File", "file", required=True),
                forms.name_field(required=True),
                Field(
                    "disk_format",
                    "Format",
                    "select",
                    forms.words(*FORMATS),
                    True,
                    "qcow2",
                    is_checked=False,
                ),
            ],
            body=lambda _, values: (
                {key: values[key] for key in ("name", "disk_format")} | {"container_format": "bare"}
            ),
            makes="images",
        )
    ],
    actions=[actions.deletion(PATH, "image", "Its data is deleted. What was made from it stays.")],
)
