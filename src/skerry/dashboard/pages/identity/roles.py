"""The pages of roles."""

from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    Ref,
)
from skerry.dashboard.kinds import Kind
from skerry.dashboard.pages.identity import common
from skerry.dashboard.pages.identity.common import API

_ROLES = f"{API}/roles"


def _implied(role: Item) -> list[Ref]:
    inference = role.api.find(f"{_ROLES}/{role['id']}/implies") or {}
    inference = inference.get("role_inference", inference)
    return [Ref("roles", each["id"]) for each in inference.get("implies", ())]


ROLES = Kind(
    "roles",
    "role",
    _ROLES,
    {"Includes": _implied, "Description": DESCRIPTION},
    about="What a user may do on a project. Grant one on the page of a project, a user or a group.",
    listed_at="",
    sorts={"Name": "name"},
    status=None,
    owner=None,
    creations=[
        Action(
            "new",
            "Create role",
            Request("POST", _ROLES, "role"),
            lambda _: [forms.name_field(required=True), forms.DESCRIPTION],
            about="A new role gives no right in Skerry. Other programs can look for it in tokens.",
            makes="roles",
        )
    ],
    actions=[
        common.editing("role"),
        actions.deletion(_ROLES, "role", "Everyone who holds it loses it."),
    ],
)
