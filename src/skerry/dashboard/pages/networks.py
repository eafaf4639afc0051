"""Networks, and the share networks that put share servers on them."""

from skerry.core.fields import Json
from skerry.dashboard import forms
from skerry.dashboard.api_client import ApiClient, ApiError, Item
from skerry.dashboard.cells import CREATED, Code, Ref, field
from skerry.dashboard.forms import Action, Field, Option, Request
from skerry.dashboard.kinds import Kind, Panel

PATH, _SUBNETS = "/network/v2.0/networks", "/network/v2.0/subnets"
_SHARE_NETWORKS = "/share/v2/share-networks"


def ranges(api: ApiClient, network: Json) -> list[str]:
    return [subnet["cidr"] for subnet in _subnets(api, network)]


def _subnets(api: ApiClient, network: Json) -> list[Json]:
    return [each for each in api.all(_SUBNETS) if each["network_id"] == network["id"]]


def _new_network(_: Item) -> list[Field]:
    return [
        forms.name_field(required=True),
        Field(
            "cidr",
            "Address range",
            required=True,
            default="10.0.0.0/24",
            hint="Its subnet, on which servers get their addresses by DHCP.",
            error_phrases=["subnet", "cidr"],
        ),
    ]


def _add_subnet(blank: Item, values: Json, network: Json) -> None:
    """Add the subnet, or delete the new network again, since the user sent them as one form."""
    version = 6 if ":" in values["cidr"] else 4
    subnet = {"network_id": network["id"], "ip_version": version, **values}
    try:
        blank.api.call("POST", _SUBNETS, {"subnet": subnet})
    except ApiError:
        blank.api.call("DELETE", f"{PATH}/{network['id']}")
        raise


def _network_panels(network: Item) -> list[Panel]:
    rows = [
        (Code(each["cidr"]), each["gateway_ip"], "On" if each["enable_dhcp"] else "Off")
        for each in _subnets(network.api, network)
    ]
    return [Panel("Subnets", "It has none.", headings=("Range", "Gateway", "DHCP"), rows=rows)]


def _new_share_network(blank: Item) -> list[Field]:
    subnets = [
        Option(f"{network['id']} {subnet['id']}", network["name"] or network["id"], subnet["cidr"])
        for network in blank.api.all(PATH)
        for subnet in _subnets(blank.api, network)
    ]
    return [
        forms.name_field(),
        Field("subnet", "Network", "select", subnets, required=True, error_phrases=["subnet"]),
        forms.zone_field(blank.api, "share", "All zones"),
        Field("description", "Description"),
    ]


def _share_network_body(_: Item, values: Json) -> Json:
    network_id, _space, subnet_id = values.pop("subnet").partition(" ")
    return values | {"neutron_net_id": network_id, "neutron_subnet_id": subnet_id}


def _share_network_panels(network: Item) -> list[Panel]:
    rows = [
        (
            each["neutron_net_id"] and Ref("networks", each["neutron_net_id"]),
            each["cidr"] and Code(each["cidr"]),
            each["availability_zone"] or "All zones",
        )
        for each in network["share_network_subnets"]
    ]
    own = {"share_network_id": network["id"], "all_tenants": 1}
    shares = network.related("/share/v2/shares/detail", **own)
    return [
        Panel("Subnets", "It has none.", headings=("Network", "Range", "Zone"), rows=rows),
        Panel(
            "Shares",
            "Choose it when you create a share of a type with share servers.",
            "shares",
            shares,
        ),
    ]


NETWORKS = Kind(
    "networks",
    "network",
    PATH,
    {
        "Subnets": lambda network: list(map(Code, ranges(network.api, network))),
        "Shared": lambda network: "Yes" if network["shared"] else "No",
        "Created": CREATED,
    },
    about="Private networks for servers and share servers.",
    empty="Create one to put servers on.",
    listed_at="",
    spans_projects=True,
    facts={"MTU": field("mtu")},
    panels=_network_panels,
    creations=[
        Action(
            "new",
            "Create network",
            Request("POST", PATH, "network"),
            _new_network,
            body=lambda _, values: {"name": values["name"]},
            then=_add_subnet,
            makes="networks",
        )
    ],
    actions=[forms.deletion(PATH, "network", "The network and its subnets are deleted.")],
)
SHARE_NETWORKS = Kind(
    "share-networks",
    "share network",
    _SHARE_NETWORKS,
    {
        "Zones": lambda network: [
            each["availability_zone"] or "All zones" for each in network["share_network_subnets"]
        ],
        "Created": CREATED,
    },
    about="Where your share servers are plugged in, out of other projects' reach.",
    empty="Create one to have shares exported on a network of your own.",
    facts={"Description": field("description")},
    panels=_share_network_panels,
    creations=[
        Action(
            "new",
            "Create share network",
            Request("POST", _SHARE_NETWORKS, "share_network"),
            _new_share_network,
            body=_share_network_body,
            makes="share-networks",
        )
    ],
    actions=[forms.deletion(_SHARE_NETWORKS, "share network", "Its share servers go with it.")],
)
