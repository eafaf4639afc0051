"""The pages of networks and their subnets."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import ApiError, Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Code,
    Ref,
    field,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name

API = "/network/v2.0"
_NETWORKS, _SUBNETS = f"{API}/networks", f"{API}/subnets"
_RANGE = Field(
    "cidr",
    "Address range",
    required=True,
    default="10.0.0.0/24",
    hint="Its subnet, on which servers get their addresses by DHCP.",
    error_phrases=["subnet", "cidr"],
)


def usable(project_id: str) -> Picker:
    """An administrator sees every project's networks, so the query says which are meant."""
    return Picker(
        "networks",
        {"project_id": project_id},
        {"shared": "true"},
        lambda each: ", ".join(_ranges(each)),
    )


def usable_subnets(project_id: str) -> Picker:
    return Picker(
        "subnets", {"project_id": project_id}, {"shared": "true"}, lambda each: each["cidr"]
    )


def _ranges(network: Item) -> list[str]:
    found = (network.api.find(f"{_SUBNETS}/{each}") for each in network["subnets"])
    return [subnet["cidr"] for subnet in found if subnet]


def _subnet_body(network: Json, values: Json) -> Json:
    return {"network_id": network["id"], "ip_version": 6 if ":" in values["cidr"] else 4, **values}


def _add_first_subnet(blank: Item, values: Json, network: Json) -> None:
    """Add the subnet, or delete the new network again, since the user sent them as one form."""
    try:
        blank.api.call("POST", _SUBNETS, {"subnet": _subnet_body(network, values)})
    except ApiError:
        blank.api.call("DELETE", f"{_NETWORKS}/{network['id']}")
        raise


def _subnet_label(subnet: Item) -> str:
    network = subnet.api.find(f"{_NETWORKS}/{subnet['network_id']}") or {}
    return str(subnet["name"] or network.get("name") or subnet["id"][:8])


_ADD_SUBNET = Action(
    "add-subnet",
    "Add subnet",
    Request("POST", _SUBNETS, "subnet"),
    lambda _: [forms.name_field(), replace(_RANGE, default="", sample="192.0.2.0/24")],
    body=_subnet_body,
)

NETWORKS = Kind(
    "networks",
    "network",
    _NETWORKS,
    {
        "Subnets": lambda network: list(map(Code, _ranges(network))),
        "Shared": cells.yes_or_no("shared"),
        "Created": CREATED,
    },
    about="Private networks for servers and share servers.",
    empty="Create one to put servers on.",
    listed_at="",
    spans_projects=True,
    sorts=by_name(),
    facts={
        "External": cells.yes_or_no("router:external"),
        "MTU": field("mtu"),
        "Description": DESCRIPTION,
    },
    panels=lambda network: [
        Panel(
            "Subnets",
            "It has none.",
            "subnets",
            {"network_id": network["id"]},
            actions=[_ADD_SUBNET],
        )
    ],
    creations=[
        Action(
            "new",
            "Create network",
            Request("POST", _NETWORKS, "network"),
            lambda _: [forms.name_field(required=True), _RANGE],
            body=lambda _, values: {"name": values["name"]},
            then=_add_first_subnet,
            makes="networks",
        )
    ],
    actions=[
        actions.editing(_NETWORKS, "network"),
        actions.deletion(_NETWORKS, "network", "The network and its subnets are deleted."),
    ],
    panel_actions=[_ADD_SUBNET],
)
SUBNETS = Kind(
    "subnets",
    "subnet",
    _SUBNETS,
    {
        "Range": field("cidr", Code),
        "Gateway": field("gateway_ip", Code),
        "DHCP": cells.yes_or_no("enable_dhcp"),
    },
    listed_at="",
    sorts={"Name": "name"},
    label=_subnet_label,
    status=None,
    facts={"Description": DESCRIPTION},
    parent=lambda subnet: Ref("networks", subnet["network_id"]),
    actions=[
        actions.editing(_SUBNETS, "subnet"),
        actions.deletion(_SUBNETS, "subnet", "Its addresses are freed."),
    ],
)
