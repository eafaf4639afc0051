"""The choices that the forms for shares, groups and share servers have in common."""

import shlex

from skerry.core.fields import Json, truth
from skerry.dashboard import forms
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.cells import Code, copyable
from skerry.dashboard.forms import Field, Option
from skerry.dashboard.kinds import Panel

API = "/share/v2"
WITH_SERVERS = "with-servers"


def types(api: ApiClient) -> list[Option]:
    """The default comes first."""
    found = sorted(api.all(f"{API}/types"), key=lambda each: not each["is_default"])
    return list(map(_type, found))


def type_field(api: ApiClient, name: str = "share_type") -> Field:
    return Field(
        name,
        "Share type",
        "select",
        types(api),
        required=True,
        narrows="type",
        error_phrases=["share type"],
    )


def network_field(api: ApiClient, type_name: str, name: str = "share_network_id") -> Field:
    return Field(
        name,
        "Share network",
        "select",
        forms.options(api.all(f"{API}/share-networks")),
        hint="A type with share servers needs one. Create one under Share networks.",
        only_with=(type_name, WITH_SERVERS),
        error_phrases=["needs a share network", "takes no share network", "has no subnet"],
    )


def pools(api: ApiClient, *, with_servers: bool = False) -> list[Option]:
    found = api.all(f"{API}/scheduler-stats/pools/detail")
    return [
        Option(pool["name"], pool["name"], "share servers" if has_servers else "")
        for pool in found
        for has_servers in [pool["capabilities"]["driver_handles_share_servers"]]
        if has_servers or not with_servers
    ]


def exports(item: Item, path: str, title: str = "Export locations") -> Panel:
    locations = [each["path"] for each in item.api.all(path)]
    return Panel(
        title,
        "There is none until the share has been exported.",
        headings=("Path", "Mount command"),
        rows=[(Code(each), copyable(_mount(each))) for each in locations],
    )


def _mount(location: str) -> str:
    if location.startswith("\\\\"):
        source = shlex.quote(location.replace("\\", "/"))
        return f"mount -t cifs {source} /mnt -o guest"
    return f"mount -t nfs {shlex.quote(location)} /mnt"


def _type(view: Json) -> Option:
    has_servers = truth(view["required_extra_specs"]["driver_handles_share_servers"])
    zones = None if view["availability_zones"] == "*" else view["availability_zones"].split(",")
    notes = ["share servers"] if has_servers else []
    notes += ["replicas"] if view["extra_specs"].get("replication_type") else []
    tags = [WITH_SERVERS] if has_servers else []
    return Option(view["id"], view["name"], ", ".join(notes), tags, zones)
