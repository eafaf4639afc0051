"""The pages of floating IPs."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import ApiError, Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Code,
    Ref,
    Status,
    field,
    ref,
)
from skerry.dashboard.forms import Field, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.network.networks import API

_FLOATING_IPS = f"{API}/floatingips"
_CHANGE = Request("PUT", _FLOATING_IPS + "/{id}", "floatingip")


def _owner_of(port: Json | None) -> Ref | None:
    is_servers = port and port["device_owner"].startswith("compute:")
    return Ref("servers", port["device_id"]) if port and is_servers else None


def _served(floating: Item) -> Ref | None:
    return _owner_of(
        floating["port_id"] and floating.api.find(f"{API}/ports/{floating['port_id']}")
    )


def _association(floating: Item) -> list[Field]:
    def addresses(server: Item) -> str:
        return ", ".join(each["addr"] for held in server["addresses"].values() for each in held)

    return [
        Field(
            "server",
            "Server",
            "select",
            Picker("servers", forms.of_same_project(floating), note=addresses),
            required=True,
            hint="Its subnet needs a router with a gateway on this address's network.",
            error_phrases=["router", "port"],
        )
    ]


def _reachable_port(floating: Item, values: Json) -> Json:
    """Of a server's ports, take the first that the API would admit, or else any, to be refused."""
    ports = floating.api.all(f"{API}/ports", device_id=values["server"])
    if not ports:
        raise ApiError(409, f"Server {values['server']} has no port, since it is on no network.")
    bodies = [{"port_id": each["id"]} for each in ports]
    plain = Action("", "", _CHANGE)
    return next((each for each in bodies if not plain.dry_run(floating, each)), bodies[0])


def _panels(floating: Item) -> list[Panel]:
    rows = [
        (
            each["protocol"].upper(),
            each["external_port"] or each["external_port_range"],
            Code(each["internal_ip_address"]),
            each["internal_port"] or each["internal_port_range"],
        )
        for each in floating["port_forwardings"]
    ]
    return [
        Panel("Forwarded ports", "", headings=("Protocol", "Port", "To", "Port there"), rows=rows)
    ]


FLOATING_IPS = Kind(
    "floating-ips",
    "floating IP",
    _FLOATING_IPS,
    {
        "Server": _served,
        "Fixed address": field("fixed_ip_address", Code),
        "Network": ref("networks", "floating_network_id"),
        "Created": CREATED,
    },
    about="Addresses on an external network, by which servers are reached from outside.",
    empty="Allocate one, and associate it with a server.",
    listed_at="",
    spans_projects=True,
    sorts=by_name(Name="floating_ip_address"),
    label=lambda floating: floating["floating_ip_address"],
    status=lambda x: (
        Status("unused", shown_as="idle") if x["status"] == "DOWN" else Status(x["status"])
    ),
    facts={"Router": ref("routers", "router_id"), "Description": DESCRIPTION},
    panels=_panels,
    creations=[
        Action(
            "new",
            "Allocate floating IP",
            Request("POST", _FLOATING_IPS, "floatingip"),
            lambda _: [
                Field(
                    "floating_network_id",
                    "External network",
                    "select",
                    Picker("networks", {"router:external": "true"}),
                    required=True,
                ),
                forms.DESCRIPTION,
            ],
            makes="floating-ips",
        )
    ],
    actions=[
        Action(
            "associate",
            "Associate",
            _CHANGE,
            _association,
            when=lambda floating: not floating["port_id"],
            body=_reachable_port,
        ),
        Action(
            "disassociate",
            "Disassociate",
            _CHANGE,
            warning="Connections to this address break. It stays yours.",
            when=lambda floating: floating["port_id"],
            body=lambda *_: {"port_id": None},
        ),
        replace(
            actions.deletion(_FLOATING_IPS, "floating IP", "Another project may get the address."),
            label="Release",
        ),
    ],
)
