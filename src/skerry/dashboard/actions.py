"""Actions, declared as the request that they make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, NamedTuple

from skerry.core.errors import SkerryError
from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import ApiClient, ApiError, Item, segment
from skerry.dashboard.forms import Field
from skerry.http.in_process import DryRun


class Request(NamedTuple):
    method: str
    path: str  # With the names of the resource's keys, or of fields, in braces.
    key: str | None = None  # The envelope, which for a path that ends in /action names it.
    version: str | None = None  # A service and its microversion, if the latest will not do.


class Revealed(NamedTuple):
    """What a reply holds that cannot be read again, such as a secret."""

    note: str
    facts: Mapping[str, object]


@dataclass(frozen=True)
class Action:
    """A button and its form. It is offered if the API would admit its request: see offers.py."""

    name: str
    label: str
    request: Request | None
    fields: Callable[[Item], Sequence[Field]] | None = None
    about: str = ""
    warning: str = ""  # What is lost. An action that has one asks first.
    facts: Callable[[Item], Mapping[str, object]] = lambda _: {}  # They are shown on its form.
    when: Callable[[Item], object] = lambda _: True  # Whether it means anything for a resource.
    place: Callable[[Item, Json], Json] = lambda item, values: values | item  # The path's names.
    permitted_as: str | None = None  # A route's path, if the request's can be that of several.
    body: Callable[[Item, Json], Json | None] = lambda _, values: values or None
    then: Callable[[Item, Json, Any], str | Revealed | None] = lambda *_: (
        None
    )  # A text is a notice.
    makes: str | None = None  # The slug of what the reply describes, whose page comes next.
    made_id: Callable[[Any], str] = itemgetter("id")  # Its id, from the reply.
    leads_to: str | None = None  # Or else the path of the next page, if it is not the usual one.
    shows: Callable[[Item, Any], object] | None = (
        None  # It changes nothing, and this shows its reply.
    )
    removes: bool = False
    signs_out: bool = False
    is_minor: bool = False  # It is in a menu, unless there is little else to offer.
    has_dry_run: bool = True  # One that hashes or checks a password has none.

    @property
    def has_page(self) -> bool:
        return bool(self.fields or self.warning or self.shows)

    def is_open_to(self, api: ApiClient) -> bool:
        if self.request is None:
            return True
        return api.may(
            self.request.method, self.permitted_as or self.request.path, self.request.key
        )

    def send(self, item: Item, values: Json, asking: DryRun | None = None) -> Any:
        assert self.request
        method, template, key, version = self.request
        path = template.format_map({k: segment(v) for k, v in self.place(item, values).items()})
        body = self.body(item, dict(values))
        headers = {"OpenStack-API-Version": version} if version else {}
        return item.api.call(
            method, path, {key: body} if key else body, headers=headers, asking=asking
        )

    def dry_run(self, item: Item, values: Json) -> SkerryError | None:
        """Return why the API would refuse the request, if it would."""
        try:
            self.send(item, values, run := DryRun())
        except ApiError as refusal:  # It could not even be put together.
            return refusal
        return run.refusal


def action_on(path: str, name: str) -> Request:
    return Request("POST", f"{path}/{{id}}/action", name)


def minor(*actions: Action) -> list[Action]:
    return [replace(each, is_minor=True) for each in actions]


def no_body(_item: Item, _values: Json) -> None:
    """The values of the fields are all in the path."""


def deletion(path: str, noun: str, lost: str) -> Action:
    request = Request("DELETE", f"{path}/{{id}}")
    return Action("delete", f"Delete {noun}", request, warning=lost, removes=True)


def editing(path: str, key: str, *fields: Field, method: str = "PUT") -> Action:
    """Change a resource's own fields, by default its name and description."""
    fields = fields or (forms.name_field(), forms.DESCRIPTION)

    def filled(item: Item) -> list[Field]:
        return [forms.holding(each, str(item.get(each.name) or "")) for each in fields]

    def changes(item: Item, values: Json) -> Json:
        return {each.name: "" for each in fields if item.get(each.name)} | values

    request = Request(method, f"{path}/{{id}}", key)
    return Action("edit", "Edit", request, filled, body=changes, is_minor=True)


def status_reset(path: str, name: str, key: str, *statuses: str) -> Action:
    choices = [forms.Option(each, each.capitalize()) for each in statuses]
    return Action(
        "reset",
        "Reset status",
        action_on(path, name),
        lambda _: [Field(key, "Status", "select", choices, required=True, blank="Choose one")],
        warning="Only the record changes, and what is running for it stops. Find out first what "
        "is true on the back end.",
        is_minor=True,
    )
