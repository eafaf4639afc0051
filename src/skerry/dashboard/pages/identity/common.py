"""What the pages of projects, users and groups have in common: domains and roles held."""

from collections.abc import Sequence
from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.cells import (
    Ref,
    Shortcut,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Panel

API = "/identity/v3"
_HOLDERS = {"user": "A user", "group": "A group"}


def domain_name(item: Item) -> str:
    domain = item.api.find(f"{API}/domains/{item['domain_id']}")
    return str(domain["name"] if domain else item["domain_id"][:8])


def domain_fields(api: ApiClient) -> list[Field]:
    """Most sites have one domain, and need not be asked."""
    domains = forms.options(api.all(f"{API}/domains"))
    asked = Field(
        "domain_id", "Domain", "select", domains, required=True, default="default", is_checked=False
    )
    return [asked] if len(domains) > 1 else []


def picker(slug: str) -> Picker:
    return Picker(
        slug, note=lambda each: "" if each["domain_id"] == "default" else domain_name(each)
    )


def creation(noun: str) -> Action:
    return Action(
        "new",
        f"Create {noun}",
        Request("POST", f"{API}/{noun}s", noun),
        lambda blank: [
            forms.name_field(required=True),
            *domain_fields(blank.api),
            forms.DESCRIPTION,
        ],
        makes=f"{noun}s",
    )


def editing(noun: str) -> Action:
    fields = (forms.name_field(required=True), forms.DESCRIPTION)
    return actions.editing(f"{API}/{noun}s", noun, *fields, method="PATCH")


def switches(noun: str, warning: str) -> list[Action]:
    request = Request("PATCH", f"{API}/{noun}s/{{id}}", noun)
    return [
        Action(
            "enable",
            "Enable",
            request,
            when=lambda item: not item["enabled"],
            body=lambda *_: {"enabled": True},
        ),
        Action(
            "disable",
            "Disable",
            request,
            warning=warning,
            when=lambda item: item["enabled"],
            body=lambda *_: {"enabled": False},
        ),
    ]


def _role_fields(api: ApiClient, noun: str) -> list[Field]:
    """Ask for those of project, holder and role that the page of a `noun` does not give."""
    roles = api.all(f"{API}/roles")
    usual = next((each["id"] for each in roles if each["name"] == "member"), "")

    def choice(name: str, label: str) -> Field:
        return Field(
            name,
            label,
            "select",
            picker(f"{label.lower()}s"),
            required=True,
            blank="Choose one",
            is_checked=False,
        )

    whom = [
        Field("holder", "For", "radio", forms.labelled(_HOLDERS), default="user", is_checked=False),
        *(
            replace(choice(each, each.capitalize()), only_with=("holder", each))
            for each in _HOLDERS
        ),
    ]
    return [
        *(whom if noun == "project" else [choice("project", "Project")]),
        Field(
            "role",
            "Role",
            "select",
            forms.options(roles),
            required=True,
            default=usual,
            hint="A reader looks, a member works, and an admin runs the whole cloud.",
            is_checked=False,
        ),
    ]


def _role_action(noun: str, method: str, name: str, warning: str = "") -> Action:
    def place(item: Item, values: Json) -> Json:
        known = {"holder": noun} | values | {noun: item["id"]}
        return known | {"holders": f"{known['holder']}s", "holder_id": known[known["holder"]]}

    return Action(
        name,
        f"{name.capitalize()} role",
        Request(method, API + "/projects/{project}/{holders}/{holder_id}/roles/{role}"),
        permitted_as=API + "/projects/{project}/users/{user}/roles/{role}",
        fields=lambda item: _role_fields(item.api, noun),
        warning=warning,
        place=place,
        body=actions.no_body,
    )


class Roles:
    """The panel of the roles that are held on a project, or by a user or a group."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._grant = _role_action(noun, "PUT", "grant")
        self._revoke = _role_action(noun, "DELETE", "revoke", "Sessions that rest on the role end.")
        self.actions = [self._grant, self._revoke]

    def panels(self, item: Item) -> list[Panel]:
        if not item.api.may("GET", f"{API}/role_assignments"):
            return []
        key = "scope.project.id" if self._noun == "project" else f"{self._noun}.id"
        rows = list(map(self._row, item.api.all(f"{API}/role_assignments", **{key: item["id"]})))
        headings = ("Held by" if self._noun == "project" else "On", "Role", "")
        return [
            Panel(
                "Roles",
                "None has been granted.",
                headings=headings,
                rows=rows,
                actions=[self._grant],
            )
        ]

    def _row(self, held: Json) -> Sequence[object]:
        holder, role = next(each for each in _HOLDERS if each in held), held["role"]
        if "project" not in held["scope"]:
            domain = held["scope"].get("domain")
            return f"Domain {domain['name']}" if domain else "The whole cloud", role["name"], None
        project_id = held["scope"]["project"]["id"]
        entries = {
            "project": project_id,
            "holder": holder,
            holder: held[holder]["id"],
            "role": role["id"],
        }
        other = (
            Ref(f"{holder}s", held[holder]["id"])
            if self._noun == "project"
            else Ref("projects", project_id)
        )
        return other, role["name"], Shortcut(self._revoke, entries)
