"""A user's own password and application credentials, with a clouds.yaml."""

import yaml

from skerry.core.fields import Json
from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, Revealed
from skerry.dashboard.api_client import ME, ApiClient, Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    Download,
    Moment,
    copyable,
    field,
    ref,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind
from skerry.dashboard.pages.identity import passwords
from skerry.dashboard.pages.identity.common import API

_USAGE = "Put the file in ~/.config/openstack, and use it with --os-cloud skerry."
_CREDENTIALS = f"{API}/users/{ME}/application_credentials"


def _clouds_yaml(api: ApiClient, auth: Json) -> Download:
    url = api.get(API)["links"][0]["href"].removesuffix("/")
    cloud = {"auth": {"auth_url": url, **auth}, "auth_type": "v3applicationcredential"}
    return Download("clouds.yaml", yaml.safe_dump({"clouds": {"skerry": cloud}}, sort_keys=False))


def _secret(blank: Item, _values: Json, made: Json) -> Revealed:
    auth = {
        "application_credential_id": made["id"],
        "application_credential_secret": made["secret"],
    }
    return Revealed(
        f"The secret cannot be shown again, so download or copy it now. {_USAGE}",
        {
            "File": _clouds_yaml(blank.api, auth),
            "ID": copyable(made["id"]),
            "Secret": cells.secret(made["secret"]),
        },
    )


def _new_credential(blank: Item) -> list[Field]:
    return [
        forms.name_field(required=True),
        Field(
            "roles",
            "Roles",
            "many",
            forms.options(blank.api.identity["roles"]),
            hint="With none chosen, it has all of yours.",
            is_checked=False,
        ),
        Field(
            "expires_at",
            "Expires",
            "date",
            hint="At the start of that day, in UTC. With none, never.",
        ),
        forms.DESCRIPTION,
    ]


def _credential_body(_: Item, values: Json) -> Json:
    return values | {"roles": [{"id": each} for each in values.get("roles", ())]}


CREDENTIALS = Kind(
    "credentials",
    "application credential",
    _CREDENTIALS,
    {
        "Project": ref("projects", "project_id"),
        "Roles": lambda credential: ", ".join(sorted(each["name"] for each in credential["roles"])),
        "Expires": lambda credential: field("expires_at", Moment)(credential) or "Never",
    },
    about="With one, a program works in this project for you, without your password.",
    empty="Create one to get a clouds.yaml for the openstack command, Terraform or Ansible.",
    listed_at="",
    sorts={"Name": "name"},
    status=None,
    facts={"Description": DESCRIPTION},
    owner=None,
    creations=[
        Action(
            "new",
            "Create credential",
            Request("POST", _CREDENTIALS, "application_credential"),
            _new_credential,
            body=_credential_body,
            then=_secret,
        ),
        Action(
            "password",
            "Change password",
            Request("POST", f"{API}/users/{ME}/password", "user"),
            lambda _: [
                Field(
                    "original_password",
                    "Present password",
                    "password",
                    required=True,
                    error_phrases=["is wrong"],
                ),
                *passwords.new_fields("New password"),
            ],
            about="All your sessions end. Your application credentials go on working.",
            body=passwords.confirmed,
            then=lambda *_: "Your password is changed. Sign in with the new one.",
            signs_out=True,
            has_dry_run=False,
        ),
    ],
    actions=[
        actions.deletion(_CREDENTIALS, "credential", "The programs that use it are locked out.")
    ],
)
