"""How security groups are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.network.api_common import Collection, NetworkCall, is_flag, plain
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES, SecurityGroup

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
            "security_group_rules": RULE_VIEWS.views(call, rules[group.id]),
        }
        for group in rows
    ]


GROUP_VIEWS = Collection(
    "security_group",
    SECURITY_GROUPS,
    _details,
    [],
    lambda _: is_flag("stateful", sa.true()),
)

RULE_VIEWS = Collection("security_group_rule", SECURITY_RULES, plain(*_RULE_COLUMNS), _RULE_COLUMNS)
