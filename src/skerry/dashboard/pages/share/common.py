"""What the pages of shares, groups, replicas and share servers have in common."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from skerry.core.fields import Json, truth
from skerry.dashboard import forms
from skerry.dashboard.actions import Action, action_on
from skerry.dashboard.api_client import ApiClient, ApiError, Item
from skerry.dashboard.cells import (
    Message,
    Progress,
    copyable,
)
from skerry.dashboard.forms import Field, Option, Picker

API = "/share/v2"
SHARES_PATH = f"{API}/shares"
WITH_SERVERS, WITHOUT_SERVERS = "with-servers", "without-servers"
PROTOCOLS = forms.labelled({"NFS": "NFS", "CIFS": "SMB (CIFS)"})
COPIED = ("migration_driver_phase1_done", "data_copying_completed")  # A migration's task states.


def types(api: ApiClient) -> list[Option]:
    """The default comes first."""
    found = sorted(api.all(f"{API}/types"), key=lambda each: not each["is_default"])
    return list(map(_type, found))


def type_field(api: ApiClient, name: str = "share_type") -> Field:
    return Field(
        name, "Share type", "select", types(api), required=True, error_phrases=["share type"]
    )


def network_field(type_name: str) -> Field:
    return Field(
        "share_network_id",
        "Share network",
        "select",
        Picker("share-networks"),
        hint="A type with share servers needs one. Create one under Share networks.",
        only_with=(type_name, WITH_SERVERS),
        error_phrases=["needs a share network", "takes no share network", "has no subnet"],
    )


def new_network_field(moved: Item) -> Field:
    return Field(
        "new_share_network_id",
        "New share network",
        "select",
        Picker("share-networks", forms.of_same_project(moved)),
        blank="Keep the present one",
        error_phrases=["share network"],
    )


def pools(api: ApiClient, *, with_servers: bool = False) -> list[Option]:
    found = api.all(f"{API}/scheduler-stats/pools/detail")
    return [
        Option(pool["name"], pool["name"], "share servers" if has_servers else "")
        for pool in found
        for has_servers in [pool["capabilities"]["driver_handles_share_servers"]]
        if has_servers or not with_servers
    ]


def migration_banner(path: str, moving: Item, noun: str) -> Progress | None:
    """Return the progress of a share's or a share server's migration."""
    if not moving.api.may(*(request := action_on(path, "migration_get_progress"))[:3]):
        return None
    if moving["task_state"] in COPIED:
        return Progress("The data has been copied. Complete the migration, or cancel it.", 1)
    with suppress(ApiError):  # It has just ended, or is being completed.
        asked = {"migration_get_progress": None}
        done = moving.api.call("POST", request.path.format_map(moving), asked)["total_progress"]
        return Progress(f"Migrating the {noun}: {done}% copied", done / 100)
    return None


def migration_state(moved: Item) -> list[str | Message]:
    if not (state := moved["task_state"]):
        return []
    if state in COPIED:
        return ["Ready to be completed"]
    told: list[str | Message] = [state.removeprefix("migration_").replace("_", " ").capitalize()]
    if state.endswith("_error"):
        found = moved.api.all("/skerry/v1/messages", resource_id=moved["id"], all_tenants=1)
        told += [Message(x["user_message"]) for x in found if "migrat" in x["action_id"]][:1]
    return told


def migration_end(path: str, warning: str, makes: str | None = None) -> list[Action]:
    """A share keeps its id. A share server is replaced, by one whose id is the whole reply."""

    def is_migrating(moved: Item) -> bool:
        return "migrating" in moved["status"]

    complete, cancel = action_on(path, "migration_complete"), action_on(path, "migration_cancel")
    return [
        Action(
            "complete-migration",
            "Complete migration",
            complete,
            warning=warning,
            when=is_migrating,
            makes=makes,
            made_id=str,
        ),
        Action("cancel-migration", "Cancel migration", cancel, when=is_migrating),
    ]


def unmanage(path: str, noun: str, needed: Callable[[Item], Mapping[str, str]]) -> Action:
    """`needed` gives what the form that manages the resource again will ask for."""

    def notice(item: Item, _values: Json, _reply: object) -> str:
        told = "; ".join(f"{label}: {text}" for label, text in needed(item).items() if text)
        return f"The {noun} is being unmanaged. To manage it again: {told}"

    def body(item: Item, values: Json) -> Json | None:
        needed(item)  # It is read now, and remembered, since it cannot be read afterwards.
        return values or None

    return Action(
        "unmanage",
        f"Unmanage {noun}",
        action_on(path, "unmanage"),
        warning=f"Skerry forgets the {noun}, which stays on the back end as it is. Keep these, "
        "which you need to manage it again.",
        facts=lambda item: {label: text and copyable(text) for label, text in needed(item).items()},
        body=body,
        then=notice,
        removes=True,
        is_minor=True,
    )


def _type(view: Json) -> Option:
    has_servers = truth(view["required_extra_specs"]["driver_handles_share_servers"])
    notes = ["share servers"] if has_servers else []
    notes += ["replicas"] if view["extra_specs"].get("replication_type") else []
    tags = [WITH_SERVERS if has_servers else WITHOUT_SERVERS]
    return Option(view["id"], view["name"], ", ".join(notes), tags)
