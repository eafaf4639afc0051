"""The pages of security groups and their rules."""

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    DESCRIPTION,
    Code,
    Ref,
    field,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel, by_name
from skerry.dashboard.pages.network.networks import API

_GROUPS, _RULES = f"{API}/security-groups", f"{API}/security-group-rules"
_DIRECTIONS = {"ingress": "Incoming", "egress": "Outgoing"}
_PROTOCOLS = [
    Option("tcp", "TCP", tags=["ports"]),
    Option("udp", "UDP", tags=["ports"]),
    Option("icmp", "ICMP"),
    Option("any", "Any"),
]
_REMOTES = {"range": "Addresses", "group": "A security group"}


def _new_rule(group: Item) -> list[Field]:
    return [
        Field(
            "direction",
            "Direction",
            "radio",
            forms.labelled(_DIRECTIONS),
            default="ingress",
            is_checked=False,
        ),
        Field("protocol", "Protocol", "radio", _PROTOCOLS, default="tcp", is_checked=False),
        Field(
            "ports",
            "Ports",
            hint="One port, or a range such as 8000-8100. With none, all.",
            only_with=("protocol", "ports"),
            error_phrases=["port"],
        ),
        Field(
            "remote",
            "The other end",
            "radio",
            forms.labelled(_REMOTES),
            default="range",
            is_checked=False,
        ),
        Field(
            "remote_ip_prefix",
            "Address range",
            required=True,
            default="0.0.0.0/0",
            hint="0.0.0.0/0 is every IPv4 address, and ::/0 every IPv6 address.",
            only_with=("remote", "range"),
            error_phrases=["already"],
        ),
        Field(
            "remote_group_id",
            "Security group",
            "select",
            Picker("security-groups", {"project_id": group["project_id"]}),
            required=True,
            only_with=("remote", "group"),
            is_checked=False,
        ),
        forms.DESCRIPTION,
    ]


def _rule_body(group: Item, values: Json) -> Json:
    del values["remote"]
    first, _, last = values.pop("ports", "").partition("-")
    is_v6 = ":" in values.get("remote_ip_prefix", "")
    return values | {
        "security_group_id": group["id"],
        "ethertype": "IPv6" if is_v6 else "IPv4",
        "protocol": None if values["protocol"] == "any" else values["protocol"],
        "port_range_min": first.strip() or None,
        "port_range_max": (last or first).strip() or None,
    }


def _rule_label(rule: Item) -> str:
    protocol = rule["protocol"].upper() if rule["protocol"] else "traffic of any kind"
    first, last = rule["port_range_min"], rule["port_range_max"]
    ports = "" if first is None else f" {first}" if last in (first, None) else f" {first}-{last}"
    return f"{_DIRECTIONS[rule['direction']]} {protocol}{ports}"


def _remote(rule: Item) -> object:
    if rule["remote_group_id"]:
        return Ref("security-groups", rule["remote_group_id"])
    if rule.get("remote_address_group_id"):
        return f"Address group {rule['remote_address_group_id'][:8]}"
    return Code(rule["remote_ip_prefix"]) if rule["remote_ip_prefix"] else "Anyone"


_ADD_RULE = Action(
    "add-rule",
    "Add rule",
    Request("POST", _RULES, "security_group_rule"),
    _new_rule,
    body=_rule_body,
)

SECURITY_GROUPS = Kind(
    "security-groups",
    "security group",
    _GROUPS,
    {
        "Description": DESCRIPTION,
        "Rules": lambda group: str(len(group["security_group_rules"])),
        "Created": CREATED,
    },
    about="Firewalls for servers. Whatever no rule allows is blocked.",
    empty="Create one, add rules, and put servers in it.",
    listed_at="",
    spans_projects=True,
    sorts=by_name(),
    status=None,
    panels=lambda group: [
        Panel(
            "Rules",
            "It lets nothing in or out.",
            "security-group-rules",
            {"security_group_id": group["id"]},
            actions=[_ADD_RULE],
        )
    ],
    creations=[
        Action(
            "new",
            "Create security group",
            Request("POST", _GROUPS, "security_group"),
            lambda _: [forms.name_field(required=True), forms.DESCRIPTION],
            about="It starts with rules that let everything out and nothing in.",
            makes="security-groups",
        )
    ],
    actions=[
        actions.editing(_GROUPS, "security_group"),
        actions.deletion(_GROUPS, "security group", "Its rules go with it."),
    ],
    panel_actions=[_ADD_RULE],
)
RULES = Kind(
    "security-group-rules",
    "security group rule",
    _RULES,
    {"The other end": _remote, "IP version": field("ethertype"), "Description": DESCRIPTION},
    listed_at="",
    label=_rule_label,
    status=None,
    parent=lambda rule: Ref("security-groups", rule["security_group_id"]),
    actions=[actions.deletion(_RULES, "rule", "What only this rule allows is blocked.")],
)
