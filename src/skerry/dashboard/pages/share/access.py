"""Access rules, and the commands that mount a share under them."""

import shlex
from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.dashboard import cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.cells import (
    Code,
    Ref,
    copyable,
    field,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel
from skerry.dashboard.pages.share.common import API, SHARES_PATH

_RULES = f"{API}/share-access-rules"
_KINDS = {"ip": "IP address", "user": "User"}
_LEVELS = {"rw": "Read and write", "ro": "Read only"}
_HIDDEN = "******"  # Manila's text for what a lock hides.
_MOST_USERS = 5

ALLOW = Action(
    "allow",
    "Add rule",
    action_on(SHARES_PATH, "allow_access"),
    lambda _: [
        Field(
            "access_type", "Kind", "radio", forms.labelled(_KINDS), default="ip", is_checked=False
        ),
        Field(
            "access_to",
            "Access to",
            required=True,
            hint="An address, a range such as 10.0.0.0/24, or a user's name.",
            sample="192.0.2.1",
            error_phrases=["address", "already", "user name"],
        ),
        Field("access_level", "Level", "radio", forms.labelled(_LEVELS), default="rw"),
    ],
)


def rules_panel(share: Item) -> Panel:
    own = {"share_id": share["id"]}
    found = [Item(share.api, rule | own) for rule in share.api.all(_RULES, **own)]
    empty = "Nobody can mount this share until a rule lets them."
    return Panel("Access rules", empty, RULES.slug, items=found, actions=[ALLOW])


def exports_panel(
    api: ApiClient, share_id: str, path: str, title: str = "Export locations"
) -> Panel:
    rules = api.all(_RULES, share_id=share_id)
    return Panel(
        title,
        "There is none until the share has been exported.",
        headings=("Path", "Mount command"),
        rows=[(Code(each["path"]), _commands(each["path"], rules)) for each in api.all(path)],
    )


def _commands(location: str, rules: Sequence[Json]) -> list[Code | str]:
    """Over SMB, a user rule needs its user's name, and only an ip rule lets a guest in."""
    if not location.startswith("\\\\"):
        return [copyable(f"mount -t nfs {shlex.quote(location)} /mnt")]
    mount = shlex.join(["mount", "-t", "cifs", location.replace("\\", "/"), "/mnt", "-o"])
    usable = [x for x in rules if x["state"] != "error" and x["access_to"] != _HIDDEN]
    users = [each for each in usable if each["access_type"] == "user"]
    commands: list[Code | str] = [_as_user(mount, each) for each in users[:_MOST_USERS]]
    if len(users) > _MOST_USERS:
        commands.append("For another user, put in the name and the password of their rule.")
    if any(each["access_type"] == "ip" for each in usable):
        commands.append(copyable(f"{mount} guest"))
    return commands or ["Add an access rule first."]


def _as_user(mount: str, rule: Json) -> Code:
    """A domain's user has no key here, and `mount` then asks for their password."""
    name, key = f"username={rule['access_to']}", rule["access_key"]
    if key in (None, _HIDDEN):
        return copyable(f"{mount} {shlex.quote(name)}")
    shown, copied = (shlex.quote(f"{name},password={text}") for text in ("...", key))
    return Code(f"{mount} {shown}", copy=f"{mount} {copied}")


RULES = Kind(
    "share-rules",
    "access rule",
    _RULES,
    {
        "Kind": field("access_type", lambda kind: _KINDS.get(kind, kind)),
        "Level": field("access_level", _LEVELS.get),
    },
    facts={"Password": field("access_key", cells.secret)},
    label=lambda rule: rule["access_to"],
    status=cells.status_in("state"),
    owner=None,
    parent=lambda rule: Ref("shares", rule["share_id"]),
    actions=[
        Action(
            "delete",
            "Delete rule",
            Request("POST", SHARES_PATH + "/{share_id}/action", "deny_access"),
            warning="Those who have the share mounted by this rule lose their access.",
            body=lambda rule, _: {"access_id": rule["id"]},
            removes=True,
        )
    ],
)
