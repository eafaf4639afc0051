"""The pages of groups of users."""

from collections.abc import Callable

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    Ref,
    Shortcut,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.identity import common
from skerry.dashboard.pages.identity.common import API

_GROUPS = f"{API}/groups"
_ROLES = common.Roles("group")


def _members(group: Item) -> list[Json]:
    return group.api.all(f"{_GROUPS}/{group['id']}/users")


def _membership(method: str, name: str, users: Callable[[Item], list[Option] | Picker]) -> Action:
    return Action(
        name,
        f"{name.capitalize()} member",
        Request(method, _GROUPS + "/{id}/users/{user}"),
        lambda group: [
            Field(
                "user",
                "User",
                "select",
                users(group),
                required=True,
                blank="Choose one",
                is_checked=False,
            )
        ],
        body=actions.no_body,
    )


_ADD = _membership("PUT", "add", lambda _: common.picker("users"))
_REMOVE = _membership("DELETE", "remove", lambda group: forms.options(_members(group)))


def _panels(group: Item) -> list[Panel]:
    rows = [
        (Ref("users", each["id"]), Shortcut(_REMOVE, {"user": each["id"]}))
        for each in _members(group)
    ]
    return [
        Panel("Members", "It has none.", headings=("User", ""), rows=rows, actions=[_ADD]),
        *_ROLES.panels(group),
    ]


GROUPS = Kind(
    "groups",
    "group",
    _GROUPS,
    {"Domain": common.domain_name, "Description": DESCRIPTION},
    about="A role that a group holds is held by each of its members.",
    empty="Create one to grant roles to several users at once.",
    listed_at="",
    sorts={"Name": "name"},
    status=None,
    owner=None,
    panels=_panels,
    creations=[common.creation("group")],
    actions=[
        common.editing("group"),
        actions.deletion(_GROUPS, "group", "Its members lose the roles that it holds."),
    ],
    panel_actions=[_ADD, _REMOVE, *_ROLES.actions],
)
