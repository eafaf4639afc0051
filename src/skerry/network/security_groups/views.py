"""How security groups are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_flag
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES, SecurityGroup, SecurityRule

_RULE_COLUMNS = [
    "security_group_id",
    "direction",
    "ethertype",
    "protocol",
    "port_range_min",
    "port_range_max",
    "remote_ip_prefix",
    "remote_group_id",
    "remote_address_group_id",
]


def _details(call: NetworkCall, rows: Sequence[SecurityGroup]) -> list[Json]:
    rules = SECURITY_RULES.grouped(call.tx, "security_group_id", (group.id for group in rows))
    return [
        {
            "stateful": True,
            "shared": False,
            "security_group_rules": RULE_VIEWS.views(call, rules[group.id]),
        }
        for group in rows
    ]


def _rule_details(call: NetworkCall, rows: Sequence[SecurityRule]) -> list[Json]:
    return [columns_of(rule, *_RULE_COLUMNS) for rule in rows]


GROUP_VIEWS = Collection(
    "security_group",
    SECURITY_GROUPS,
    _details,
    [],
    lambda _: is_flag("stateful", sa.true()) | is_flag("shared", sa.false()),
)

RULE_VIEWS = Collection("security_group_rule", SECURITY_RULES, _rule_details, _RULE_COLUMNS)
