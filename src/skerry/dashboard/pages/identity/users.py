"""The pages of users."""

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    field,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.identity import common, passwords
from skerry.dashboard.pages.identity.common import API

_USERS = f"{API}/users"
_ROLES = common.Roles("user")


def _new_user(blank: Item) -> list[Field]:
    return [
        forms.name_field(required=True),
        *common.domain_fields(blank.api),
        *passwords.new_fields("Password"),
        forms.DESCRIPTION,
    ]


def _panels(user: Item) -> list[Panel]:
    empty = "Add the user on a group's page."
    return [
        *_ROLES.panels(user),
        Panel("Groups", empty, "groups", {}, f"{_USERS}/{user['id']}/groups"),
    ]


USERS = Kind(
    "users",
    "user",
    _USERS,
    {"Domain": common.domain_name, "Description": DESCRIPTION},
    about="The people and programs that can sign in.",
    listed_at="",
    sorts={"Name": "name", "Status": "enabled"},
    status=cells.enabled,
    facts={"Email": field("email"), "Default project": ref("projects", "default_project_id")},
    owner=None,
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create user",
            Request("POST", _USERS, "user"),
            _new_user,
            body=passwords.confirmed,
            then=lambda *_: "The user can sign in once you have granted a role on a project.",
            makes="users",
            has_dry_run=False,
        )
    ],
    actions=[
        common.editing("user"),
        Action(
            "password",
            "Set password",
            Request("PATCH", _USERS + "/{id}", "user"),
            lambda _: passwords.new_fields("New password"),
            about="The user's sessions end.",
            body=passwords.confirmed,
            has_dry_run=False,
        ),
        *common.switches("user", "Their sessions end, and they cannot sign in."),
        actions.deletion(
            _USERS,
            "user",
            "Their roles and application credentials go too. What they made stays in its project.",
        ),
    ],
    panel_actions=_ROLES.actions,
)
