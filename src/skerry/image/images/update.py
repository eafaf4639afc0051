"""Updating an image's attributes, properties and tags, as a JSON patch does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, Invalid, NotFound
from skerry.core.fields import Json
from skerry.image.images.attributes import (
    NewImage,
    parse_attributes,
    require_allowed_values,
    require_writable,
)
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, Image

_OPS = ("add", "remove", "replace")
_ATTRIBUTES = set(NewImage.__struct_fields__) - {"id"}


class Edit(NamedTuple):
    """One entry of a patch."""

    op: str
    name: str
    value: Any = None


def parse_edit(entry: Json) -> Edit:
    """Read {"op": OP, "path": PATH}, or {OP: PATH} as an early draft of the standard had it."""
    op = entry.get("op") or next((each for each in _OPS if each in entry), None)
    if op not in _OPS:
        raise Invalid(f"Each change needs an 'op' of {', '.join(_OPS)}.")
    path = entry.get("path" if "op" in entry else op)
    if not isinstance(path, str) or not path.startswith("/") or "/" in path[1:]:
        raise Invalid(f"The path of a change must name one attribute, as '/name' does, not {path}.")
    if op != "remove" and "value" not in entry:
        raise Invalid(f"The change of {path} needs a 'value'.")
    return Edit(op, path[1:].replace("~1", "/").replace("~0", "~"), entry.get("value"))


def update_image(ctx: Context[ImageService], image: Image, edits: Sequence[Edit]) -> Image:
    """Make all the edits, or none of them if any is refused."""
    before = structs.asdict(image) | {"owner": image.project_id}
    document = image.properties | {name: before[name] for name in _ATTRIBUTES}
    for op, name, value in edits:
        if name == "id" or (op == "remove" and name in _ATTRIBUTES):
            raise Forbidden(f"The attribute '{name}' cannot be changed in this way.")
        require_writable(name)
        if op != "add" and name not in document:
            raise Conflict(f"The image has no property '{name}'.")
        if op == "remove":
            del document[name]
        else:
            document[name] = value
    new, properties = parse_attributes(document, len(image.properties))
    changes = {key: getattr(new, key) for key in _ATTRIBUTES if getattr(new, key) != before[key]}
    require_allowed_values(ctx.caller, changes)
    if image.status != "queued" and changes.keys() & {"disk_format", "container_format"}:
        raise Forbidden("An image's formats can be changed only while it is queued.")
    if "owner" in changes:
        changes["project_id"] = ctx.caller.owner_for(changes.pop("owner"))
    changes |= {"tags": sorted(set(new.tags)), "properties": properties}
    events.emit(ctx.tx, "image.update.end", image)
    return IMAGES.update(ctx.tx, image, **changes)


def add_image_tag(ctx: Context[ImageService], image: Image, tag: str) -> None:
    update_image(ctx, image, [Edit("replace", "tags", sorted({*image.tags, tag}))])


def remove_image_tag(ctx: Context[ImageService], image: Image, tag: str) -> None:
    if tag not in image.tags:
        raise NotFound(f"Image {image.id} has no tag '{tag}'.")
    update_image(ctx, image, [Edit("replace", "tags", sorted({*image.tags} - {tag}))])
