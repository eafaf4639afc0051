"""The pages of routers."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Code,
    Ref,
    Shortcut,
    ref,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.network import networks
from skerry.dashboard.pages.network.networks import API

_ROUTERS = f"{API}/routers"
_GATEWAY = Field(
    "external_gateway_info.network_id",
    "External network",
    "select",
    Picker("networks", {"router:external": "true"}),
    hint="Through it the router's subnets reach the outside, and get floating IPs.",
)


def _gateway(router: Item) -> Json:
    return router["external_gateway_info"] or {}


def _interfaces(router: Item) -> list[Json]:
    ports = router.api.all(
        f"{API}/ports", device_id=router["id"], device_owner="network:router_interface"
    )
    return [address for port in ports for address in port["fixed_ips"]]


def _connected(router: Item) -> list[Option]:
    found = (networks.SUBNETS.find(router.api, each["subnet_id"]) for each in _interfaces(router))
    return [Option(x["id"], networks.SUBNETS.label(x), x["cidr"]) for x in found if x]


_CONNECT = Action(
    "connect",
    "Connect subnet",
    Request("PUT", _ROUTERS + "/{id}/add_router_interface"),
    lambda router: [
        Field(
            "subnet_id",
            "Subnet",
            "select",
            networks.usable_subnets(router["project_id"]),
            required=True,
        )
    ],
)
_DISCONNECT = Action(
    "disconnect",
    "Disconnect subnet",
    Request("PUT", _ROUTERS + "/{id}/remove_router_interface"),
    lambda router: [Field("subnet_id", "Subnet", "select", _connected(router), required=True)],
    warning="The subnet's servers lose their route to the others and to the outside.",
)


def _panels(router: Item) -> list[Panel]:
    rows = [
        (
            Ref("subnets", each["subnet_id"]),
            Code(each["ip_address"]),
            Shortcut(_DISCONNECT, {"subnet_id": each["subnet_id"]}),
        )
        for each in _interfaces(router)
    ]
    return [
        Panel(
            "Subnets",
            "It routes for none.",
            headings=("Subnet", "Router's address", ""),
            rows=rows,
            actions=[_CONNECT],
        )
    ]


ROUTERS = Kind(
    "routers",
    "router",
    _ROUTERS,
    {
        "External network": lambda router: ref("networks", "network_id")(
            Item(router.api, _gateway(router))
        ),
        "External address": lambda router: [
            Code(each["ip_address"]) for each in _gateway(router).get("external_fixed_ips", ())
        ],
        "Created": CREATED,
    },
    about="They join your subnets to each other and to an external network.",
    empty="Create one, and connect a subnet to it, to give its servers floating IPs.",
    listed_at="",
    spans_projects=True,
    sorts=by_name(),
    facts={"Description": DESCRIPTION},
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create router",
            Request("POST", _ROUTERS, "router"),
            lambda _: [forms.name_field(required=True), _GATEWAY],
            makes="routers",
        )
    ],
    actions=[
        Action(
            "gateway",
            "Set gateway",
            Request("PUT", _ROUTERS + "/{id}", "router"),
            lambda router: [replace(_GATEWAY, default=_gateway(router).get("network_id", ""))],
            body=lambda _, values: values or {"external_gateway_info": {}},
        ),
        actions.editing(_ROUTERS, "router"),
        actions.deletion(_ROUTERS, "router", "Its external address is freed."),
    ],
    panel_actions=[_CONNECT, _DISCONNECT],
)
