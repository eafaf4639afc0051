"""The fields of forms, and how what a browser sends becomes a request's values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient, Item

Entries = Mapping[str, Sequence[str]]  # What a browser sent, by field.
Filters = Mapping[str, str | int]  # The query of a list.
Control = Literal[
    "text", "password", "date", "number", "area", "flag", "select", "radio", "many", "file"
]


class Option(NamedTuple):
    value: str
    label: str
    note: str = ""
    tags: Sequence[str] = ()  # For another field's `only_with`.


@dataclass(frozen=True)
class Picker:
    """The options are the resources of a kind. Only the few that are shown are read."""

    slug: str
    where: Filters | None = None
    also: Filters | None = None  # A second query, where one cannot select them all.
    note: Callable[[Item], str] = lambda _: ""
    sort_key: str | None = None  # If they are not in the order of their names.


@dataclass(frozen=True)
class Field:
    name: str  # Its key in the request. A dot leads into an object.
    label: str
    control: Control = "text"
    options: Sequence[Option] | Picker = ()
    required: bool = False
    default: str = ""
    hint: str = ""
    blank: str = ""  # What choosing nothing means. A required field that has it starts unchosen.
    only_with: tuple[str, str] | None = None  # A field, and a value or tag that it must have.
    sample: str = "a-sample-value"  # What a dry run takes for a required text that is empty.
    is_checked: bool = True  # A dry run finds out which of its options the API would refuse.
    error_phrases: Sequence[str] = ()  # An error that has one of these is shown at this field.

    @property
    def is_choice(self) -> bool:
        return self.control in ("select", "radio", "many")

    @property
    def listed(self) -> Sequence[Option]:
        """Its options, unless they have yet to be read."""
        return () if isinstance(self.options, Picker) else self.options

    def given(self, entries: Entries) -> list[str]:
        return [text for text in entries.get(self.name, ()) if text.strip()]

    def is_tagged(self, entries: Entries, tag: str) -> bool:
        given = self.given(entries)
        return tag in given or any(tag in each.tags for each in self.listed if each.value in given)


DESCRIPTION = Field("description", "Description")


def options(found: Iterable[Json], note: Callable[[Json], str] = lambda _: "") -> list[Option]:
    return [Option(each["id"], each.get("name") or each["id"][:8], note(each)) for each in found]


def words(*values: str) -> list[Option]:
    return [Option(value, value) for value in values]


def labelled(labels: Mapping[str, str]) -> list[Option]:
    return [Option(*each) for each in labels.items()]


def name_field(*, required: bool = False) -> Field:
    return Field("name", "Name", required=required)


def holding(field: Field, text: str) -> Field:
    """A box of one line would drop the text's line breaks."""
    return replace(field, default=text, control="area" if "\n" in text else field.control)


def size_field(name: str, label: str, default: int | str, hint: str = "") -> Field:
    return Field(
        name,
        label,
        "number",
        required=True,
        default=str(default),
        hint=hint,
        error_phrases=["gigabytes", "GiB", "size"],
    )


def extension_field(stored: Item, by: int) -> Field:
    now = stored["size"]
    return size_field("new_size", "New size in GiB", now + by, f"It has {now} GiB.")


def zone_field(api: ApiClient, service: str, blank: str = "Any zone") -> Field:
    zones = api.get("/skerry/v1/status")["zones"]
    served = words(*(zone["name"] for zone in zones if service in zone["services"]))
    label, error_phrases = "Availability zone", ["availability zone"]
    return Field(
        "availability_zone", label, "select", served, blank=blank, error_phrases=error_phrases
    )


def of_same_project(item: Item, owner: str = "project_id") -> dict[str, str | int]:
    """Select from a resource's project, which for an administrator may not be their own."""
    return {"project_id": item[owner], "all_tenants": 1} if item.api.caller.is_admin else {}


def applicable(fields: Sequence[Field], entries: Entries) -> list[Field]:
    by_name = {each.name: each for each in fields}
    return [
        each
        for each in fields
        if not each.only_with or by_name[each.only_with[0]].is_tagged(entries, each.only_with[1])
    ]


def missing(fields: Sequence[Field], entries: Entries) -> dict[str, str]:
    wanted = (each for each in fields if each.required and each.control != "file")
    return {each.name: "This is required." for each in wanted if not each.given(entries)}


def values(fields: Sequence[Field], entries: Entries) -> Json:
    """Return what was filled in, shaped as the API takes it. Checking it is the API's job."""
    found: Json = {}
    for each in fields:
        if (value := _value(each, entries)) or each.control == "flag":
            outer, _, inner = each.name.rpartition(".")
            (found.setdefault(outer, {}) if outer else found)[inner] = value
    return found


def _value(field: Field, entries: Entries) -> object:
    given = field.given(entries)
    match field.control:
        case "many":
            return given
        case "flag":
            return bool(given)
        case "area":
            return "".join(given).replace("\r\n", "\n")  # Browsers send every line break as both.
        case "password":
            return "".join(given[-1:])
        case _:
            return "".join(given[-1:]).strip()
