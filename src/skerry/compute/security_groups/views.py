"""Neutron's security groups and rules, as the JSON that Nova gives them."""

from collections.abc import Sequence

from skerry.compute.api_common import ComputeCall
from skerry.core.fields import Json
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES, SecurityGroup, SecurityRule

ANY_ICMP = -1  # Nova's value for any ICMP type or code.


def security_group_views(call: ComputeCall, groups: Sequence[SecurityGroup]) -> list[Json]:
    rules = SECURITY_RULES.grouped(call.tx, "security_group_id", (group.id for group in groups))
    return [
        {
            "id": group.id,
            "name": group.name,
            "description": group.description,
            "tenant_id": group.project_id,
            "rules": [
                rule_view(call, rule) for rule in rules[group.id] if rule.direction == "ingress"
            ],
        }
        for group in groups
    ]


def rule_view(call: ComputeCall, rule: SecurityRule) -> Json:
    remote = SECURITY_GROUPS.get(call.tx, rule.remote_group_id) if rule.remote_group_id else None
    unlimited = ANY_ICMP if rule.protocol else None
    return {
        "id": rule.id,
        "parent_group_id": rule.security_group_id,
        "ip_protocol": rule.protocol,
        "from_port": unlimited if rule.port_range_min is None else rule.port_range_min,
        "to_port": unlimited if rule.port_range_max is None else rule.port_range_max,
        "ip_range": {"cidr": rule.remote_ip_prefix} if rule.remote_ip_prefix else {},
        "group": {"name": remote.name, "tenant_id": remote.project_id} if remote else {},
    }
