"""Changing an image's record, as by a JSON patch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, Invalid, NotFound
from skerry.core.fields import Json
from skerry.http import bodies
from skerry.image import images
from skerry.image.images import NewImage
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, LIFECYCLE, Image

_VERBS = ("add", "remove", "replace")
_FIELDS = set(NewImage.__struct_fields__) - {"id"}


class Edit(NamedTuple):
    verb: str
    name: str
    value: Any = None


def parse(entry: Json) -> Edit:
    """Read {"op": VERB, "path": PATH}, or {VERB: PATH} as an early draft of the standard had it."""
    verb = entry.get("op") or next((each for each in _VERBS if each in entry), None)
    if verb not in _VERBS:
        raise Invalid(f"Each change needs an 'op' of {', '.join(_VERBS)}.")
    path = entry.get("path" if "op" in entry else verb)
    if not isinstance(path, str) or not path.startswith("/") or "/" in path[1:]:
        raise Invalid(f"The path of a change must name one attribute, as '/name' does, not {path}.")
    if verb != "remove" and "value" not in entry:
        raise Invalid(f"The change of {path} needs a 'value'.")
    return Edit(verb, path[1:].replace("~1", "/").replace("~0", "~"), entry.get("value"))


def apply(ctx: Context[ImageService], image: Image, edits: Sequence[Edit]) -> Image:
    """Make all the edits, or none."""
    before = structs.asdict(image) | {"owner": image.project_id}
    document = image.properties | {name: before[name] for name in _FIELDS}
    for verb, name, value in edits:
        if name == "id" or (verb == "remove" and name in _FIELDS):
            raise Forbidden(f"The attribute '{name}' cannot be changed in this way.")
        images.require_writable(name)
        if verb != "add" and name not in document:
            raise Conflict(f"The image has no property '{name}'.")
        if verb == "remove":
            del document[name]
        else:
            document[name] = value
    new, properties = read(document)
    fields = {name: getattr(new, name) for name in _FIELDS if getattr(new, name) != before[name]}
    images.require_allowed(ctx.caller, fields)
    if image.status != "queued" and fields.keys() & {"disk_format", "container_format"}:
        raise Forbidden("An image's formats can be changed only while it is queued.")
    if "owner" in fields:
        fields["project_id"] = ctx.caller.owner_for(fields.pop("owner"))
    fields |= {"tags": sorted(set(new.tags)), "properties": properties}
    events.emit(ctx.tx, "image.update.end", image)
    return IMAGES.update(ctx.tx, image, **fields)


def read(document: Json) -> tuple[NewImage, dict[str, str]]:
    """Split an image's attributes into those that Glance defines and free properties."""
    extra = {key: value for key, value in document.items() if key not in NewImage.__struct_fields__}
    for name in extra:
        images.require_writable(name)
    return bodies.convert(document, NewImage), bodies.convert(extra, images.Properties)


def add_tag(ctx: Context[ImageService], image: Image, tag: str) -> None:
    apply(ctx, image, [Edit("replace", "tags", sorted({*image.tags, tag}))])


def remove_tag(ctx: Context[ImageService], image: Image, tag: str) -> None:
    if tag not in image.tags:
        raise NotFound(f"Image {image.id} has no tag '{tag}'.")
    apply(ctx, image, [Edit("replace", "tags", sorted({*image.tags} - {tag}))])


def set_active(ctx: Context[ImageService], image: Image, *, active: bool) -> None:
    if image.status not in ("active", "deactivated"):
        raise Forbidden(f"Image {image.id} is {image.status}, so it has no data to withhold.")
    if image.status != (status := "active" if active else "deactivated"):
        events.emit(ctx.tx, "image.update.end", LIFECYCLE.move(ctx.tx, image, status))
