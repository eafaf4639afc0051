"""Forms and actions, declared as the request that they make."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiClient, Item

Entries = Mapping[str, Sequence[str]]  # What a browser sent, by field.
Control = Literal["text", "number", "area", "flag", "select", "radio", "many", "file"]

_REQUEST_PREAMBLE = re.compile(r"^Invalid input for '[^']*': ")


class Option(NamedTuple):
    value: str
    label: str
    note: str = ""
    tags: Sequence[str] = ()  # For another field's `only_with` or `within`.
    zones: Sequence[str] | None = None  # Those that a type allows, if not all.


@dataclass(frozen=True)
class Field:
    name: str  # Its key in the request. A dot leads into an object.
    label: str
    control: Control = "text"
    options: Sequence[Option] = ()
    required: bool = False
    default: str = ""
    hint: str = ""
    blank: str = "None"  # What choosing nothing means.
    only_with: tuple[str, str] | None = None  # A field, and a value or tag that it must have.
    within: str | None = None  # A field whose choice has, as its tags, the options to offer.
    narrows: Literal["type", "zone"] | None = None
    error_phrases: Sequence[str] = ()  # An error that has one of these is shown at this field.

    def is_tagged(self, entries: Entries, tag: str) -> bool:
        chosen = (each for each in self.options if each.value in entries.get(self.name, ()))
        return any(tag in (each.value, *each.tags) for each in chosen)


class Request(NamedTuple):
    method: str
    path: str  # With the names of the resource's keys, or of fields, in braces.
    key: str | None = None  # The envelope, which for a path that ends in /action names it.


def action_on(path: str, name: str) -> Request:
    return Request("POST", f"{path}/{{id}}/action", name)


@dataclass(frozen=True)
class Action:
    """A button and its form. It is shown to the users whom the route table lets use it."""

    name: str
    label: str
    request: Request | None
    fields: Callable[[Item], Sequence[Field]] | None = None
    about: str = ""
    warning: str = ""  # What is lost. An action that has one asks first.
    when: Callable[[Item], object] = lambda _: True
    body: Callable[[Item, Json], Json | None] = lambda _, values: values or None
    then: Callable[[Item, Json, Any], str | None] = lambda *_: None  # It may return a notice.
    makes: str | None = None  # The slug of what the reply describes, whose page comes next.
    shows: Callable[[Item], object] | None = None  # It only reads, and this is its page.
    removes: bool = False

    @property
    def has_page(self) -> bool:
        return bool(self.fields or self.warning or self.shows)

    def is_open_to(self, api: ApiClient) -> bool:
        return self.request is None or api.may(*self.request)

    def send(self, item: Item, values: Json) -> Any:
        assert self.request
        method, template, key = self.request
        path = template.format_map({k: quote(str(v), safe="") for k, v in (values | item).items()})
        body = self.body(item, values)
        return item.api.call(method, path, {key: body} if key else body)


def deletion(path: str, noun: str, lost: str) -> Action:
    request = Request("DELETE", f"{path}/{{id}}")
    return Action("delete", f"Delete {noun}", request, warning=lost, removes=True)


def is_in(*statuses: str) -> Callable[[Item], bool]:
    return lambda item: item["status"] in statuses


def options(found: Iterable[Json], note: Callable[[Json], str] = lambda _: "") -> list[Option]:
    return [Option(each["id"], each.get("name") or each["id"], note(each)) for each in found]


def words(*values: str) -> list[Option]:
    return [Option(value, value) for value in values]


def name_field(*, required: bool = False) -> Field:
    return Field("name", "Name", required=required)


def size_field(name: str, label: str, default: int | str, hint: str = "") -> Field:
    error_phrases = ["gigabytes", "GiB", "size"]
    return Field(
        name,
        label,
        "number",
        required=True,
        default=str(default),
        hint=hint,
        error_phrases=error_phrases,
    )


def extension_field(stored: Item, by: int) -> Field:
    now = stored["size"]
    return size_field("new_size", "New size in GiB", now + by, f"It has {now} GiB.")


def zone_field(api: ApiClient, service: str, blank: str = "Any zone") -> Field:
    zones = api.get("/skerry/v1/status")["zones"]
    served = words(*(zone["name"] for zone in zones if service in zone["services"]))
    label, error_phrases = "Availability zone", ["availability zone"]
    return Field(
        "availability_zone",
        label,
        "select",
        served,
        blank=blank,
        narrows="zone",
        error_phrases=error_phrases,
    )


def applicable(fields: Sequence[Field], entries: Entries) -> list[Field]:
    by_name = {each.name: each for each in fields}
    return [
        each
        for each in fields
        if not each.only_with or by_name[each.only_with[0]].is_tagged(entries, each.only_with[1])
    ]


def missing(fields: Sequence[Field], entries: Entries) -> dict[str, str]:
    wanted = (each for each in fields if each.required and each.control != "file")
    return {each.name: "This is required." for each in wanted if not _value(each, entries)}


def values(fields: Sequence[Field], entries: Entries) -> Json:
    """Return what was filled in, shaped as the API takes it. Checking it is the API's job."""
    found: Json = {}
    for each in fields:
        if (value := _value(each, entries)) or each.control == "flag":
            outer, _, inner = each.name.rpartition(".")
            (found.setdefault(outer, {}) if outer else found)[inner] = value
    return found


def errors_by_field(fields: Sequence[Field], entries: Entries, message: str) -> dict[str, str]:
    """Return a refusal under the name of the field that it is about, or under "" if none."""

    def evidence(each: Field) -> tuple[bool, int]:
        key = re.escape(each.name.rpartition(".")[2])
        is_named = bool(re.search(rf"['`.]{key}['`\[]", message))
        typed = [text for text in entries.get(each.name, ()) if len(text) > 7]
        quoted = (text for text in (*each.error_phrases, *typed) if text.lower() in message.lower())
        return is_named, max(map(len, quoted), default=0)

    culprit = max(fields, key=evidence, default=None)
    if culprit is None or not any(evidence(culprit)):
        return {"": message}
    return {culprit.name: _REQUEST_PREAMBLE.sub("", message)}


def _value(field: Field, entries: Entries) -> object:
    given = [text for text in entries.get(field.name, ()) if text.strip()]
    if field.control in ("many", "flag"):
        return given if field.control == "many" else bool(given)
    if field.control == "area":
        return "".join(given).replace("\r\n", "\n")  # Browsers send every line break as both.
    return given[-1].strip() if given else ""
