"""Share networks, which put share servers on a project's own networks."""

from collections.abc import Callable, Sequence

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import ApiError, Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Code,
    Ref,
    Shortcut,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.network import networks
from skerry.dashboard.pages.share import security_services
from skerry.dashboard.pages.share.common import API

_NETWORKS = f"{API}/share-networks"


def _new_share_network(blank: Item) -> list[Field]:
    return [
        forms.name_field(),
        Field(
            "neutron_subnet_id",
            "Network",
            "select",
            networks.usable_subnets(blank.api.caller.project_id),
            required=True,
            error_phrases=["subnet"],
        ),
        forms.zone_field(blank.api, "share", "All zones"),
        forms.DESCRIPTION,
    ]


def _with_network(blank: Item, values: Json) -> Json:
    subnet = networks.SUBNETS.find(blank.api, values["neutron_subnet_id"])
    return values | {"neutron_net_id": subnet and subnet["network_id"]}


def _services(network: Item) -> list[Json]:
    return network.api.all(f"{API}/security-services/detail", share_network_id=network["id"])


def _service_field(name: str, label: str, options: Sequence[Option] | Picker) -> Field:
    return Field(name, label, "select", options, required=True, error_phrases=["security service"])


def _of_owner(network: Item) -> Picker:
    return Picker("security-services", forms.of_same_project(network))


def _checked(name: str, label: str, change: str, fields: Callable[[Item], list[Field]]) -> Action:
    """Manila changes a network that has share servers only after they have tried the change."""

    def apply(network: Item, values: Json, check: Json) -> None:
        if not check["compatible"]:
            why = network.api.all("/skerry/v1/messages", resource_id=network["id"], all_tenants=1)
            raise ApiError(409, why[0]["user_message"] if why else "A share server cannot use it.")
        network.api.call("POST", f"{_NETWORKS}/{network['id']}/action", {change: values})

    return Action(
        name,
        label,
        action_on(_NETWORKS, f"{change}_check"),
        fields,
        about="The network's share servers try it first, and then use it.",
        body=lambda _, values: values | {"reset_operation": True},
        then=apply,
    )


_ADD = _checked(
    "add-service",
    "Add security service",
    "add_security_service",
    lambda network: [_service_field("security_service_id", "Security service", _of_owner(network))],
)
_REPLACE = _checked(
    "replace-service",
    "Replace",
    "update_security_service",
    lambda network: [
        _service_field(
            "current_service_id", "Present security service", forms.options(_services(network))
        ),
        _service_field("new_service_id", "New security service", _of_owner(network)),
    ],
)
_REMOVE = Action(
    "remove-service",
    "Remove",
    action_on(_NETWORKS, "remove_security_service"),
    lambda network: [
        _service_field("security_service_id", "Security service", forms.options(_services(network)))
    ],
)


def _panels(network: Item) -> list[Panel]:
    subnets = [
        (
            each["neutron_net_id"] and Ref("networks", each["neutron_net_id"]),
            each["cidr"] and Code(each["cidr"]),
            each["availability_zone"] or "All zones",
        )
        for each in network["share_network_subnets"]
    ]
    services = [
        (
            Ref("security-services", each["id"]),
            security_services.TYPES[each["type"]],
            [
                Shortcut(_REPLACE, {"current_service_id": each["id"]}),
                Shortcut(_REMOVE, {"security_service_id": each["id"]}),
            ],
        )
        for each in _services(network)
    ]
    own = {"share_network_id": network["id"], "all_tenants": 1}
    return [
        Panel("Subnets", "It has none.", headings=("Network", "Range", "Zone"), rows=subnets),
        Panel(
            "Security services",
            "Add one to have its share servers join a domain or use a directory.",
            headings=("Name", "Type", ""),
            rows=services,
            actions=[_ADD],
        ),
        Panel(
            "Shares",
            "Choose it when you create a share of a type with share servers.",
            "shares",
            own,
        ),
    ]


SHARE_NETWORKS = Kind(
    "share-networks",
    "share network",
    _NETWORKS,
    {
        "Zones": lambda network: [
            each["availability_zone"] or "All zones" for each in network["share_network_subnets"]
        ],
        "Created": CREATED,
    },
    about="Where your share servers are plugged in, out of other projects' reach.",
    empty="Create one to have shares exported on a network of your own.",
    sorts=by_name(),
    facts={"Description": DESCRIPTION},
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create share network",
            Request("POST", _NETWORKS, "share_network"),
            _new_share_network,
            body=_with_network,
            makes="share-networks",
        )
    ],
    actions=[
        actions.editing(_NETWORKS, "share_network"),
        actions.deletion(_NETWORKS, "share network", "Its share servers go with it."),
    ],
    panel_actions=[_ADD, _REPLACE, _REMOVE],
)
