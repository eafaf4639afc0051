"""Nova's own routes to Neutron's security groups. They know only of rules that let traffic in."""

from collections.abc import Sequence

from msgspec import Struct

from skerry.compute import security_groups as server_security
from skerry.compute.api.common import SERVER, ComputeCall
from skerry.compute.security_groups import in_network
from skerry.core.errors import Conflict, Invalid, translate_error
from skerry.core.fields import Json, Name, Text
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import security_groups, security_rules
from skerry.network.tables import SECURITY_GROUPS, SECURITY_RULES, SecurityGroup, SecurityRule

routes = Routes("/v2.1")

_GROUPS, _GROUP = "/os-security-groups", "/os-security-groups/{group_id}"
_ANY = -1  # As an ICMP type or code.


class GroupName(Struct):
    name: Name


class GroupFields(GroupName):
    description: Text = ""


class NewRule(Struct):
    parent_group_id: str
    ip_protocol: Text | None = None
    from_port: int | None = None
    to_port: int | None = None
    cidr: Text | None = None
    group_id: str | None = None


@routes.get(_GROUPS, allow=READER, writes=True)
def index(call: ComputeCall) -> Json:
    security_groups.default(call.tx, call.caller.project_id)
    return {
        "security_groups": _views(call, SECURITY_GROUPS.all(call.tx, call.scope(SECURITY_GROUPS)))
    }


@routes.post(_GROUPS, allow=MEMBER, envelope="security_group")
def create(call: ComputeCall, body: GroupFields) -> Json:
    new = security_groups.NewGroup(name=body.name, description=body.description)
    with translate_error(Conflict, Invalid):
        return {"security_group": _views(call, [security_groups.create(in_network(call), new)])[0]}


@routes.get(_GROUP, allow=READER)
def show(call: ComputeCall, group_id: str) -> Json:
    return {"security_group": _views(call, [call.owned(SECURITY_GROUPS, group_id)])[0]}


@routes.put(_GROUP, allow=MEMBER, envelope="security_group")
def update(call: ComputeCall, group_id: str, body: GroupFields) -> Json:
    changes = security_groups.GroupChanges(name=body.name, description=body.description)
    with translate_error(Conflict, Invalid):
        group = security_groups.update(in_network(call), group_id, changes)
    return {"security_group": _views(call, [group])[0]}


@routes.delete(_GROUP, allow=MEMBER, status=202)
def delete(call: ComputeCall, group_id: str) -> None:
    with translate_error(Conflict, Invalid):
        security_groups.delete(in_network(call), group_id)


@routes.post("/os-security-group-rules", allow=MEMBER, envelope="security_group_rule")
def create_rule(call: ComputeCall, body: NewRule) -> Json:
    cidr = None if body.group_id else body.cidr or "0.0.0.0/0"
    new = security_rules.NewRule(
        security_group_id=body.parent_group_id,
        direction="ingress",
        ethertype="IPv6" if ":" in (cidr or "") else "IPv4",
        protocol=body.ip_protocol,
        port_range_min=None if body.from_port == _ANY else body.from_port,
        port_range_max=None if body.to_port == _ANY else body.to_port,
        remote_ip_prefix=cidr,
        remote_group_id=body.group_id,
    )
    with translate_error(Conflict, Invalid):
        return {"security_group_rule": _rule(call, security_rules.create(in_network(call), new))}


@routes.delete("/os-security-group-rules/{rule_id}", allow=MEMBER, status=202)
def delete_rule(call: ComputeCall, rule_id: str) -> None:
    security_rules.delete(in_network(call), rule_id)


@routes.get(SERVER + _GROUPS, allow=READER)
def index_of_server(call: ComputeCall, server_id: str) -> Json:
    return {"security_groups": _views(call, server_security.of(call, server_id))}


@routes.action(SERVER, "addSecurityGroup", allow=MEMBER)
def add_to_server(call: ComputeCall, server_id: str, body: GroupName) -> None:
    server_security.add(call, server_id, body.name)


@routes.action(SERVER, "removeSecurityGroup", allow=MEMBER)
def remove_from_server(call: ComputeCall, server_id: str, body: GroupName) -> None:
    server_security.remove(call, server_id, body.name)


def _views(call: ComputeCall, groups: Sequence[SecurityGroup]) -> list[Json]:
    rules = SECURITY_RULES.grouped(call.tx, "security_group_id", (group.id for group in groups))
    return [
        {
            "id": group.id,
            "name": group.name,
            "description": group.description,
            "tenant_id": group.project_id,
            "rules": [_rule(call, rule) for rule in rules[group.id] if rule.direction == "ingress"],
        }
        for group in groups
    ]


def _rule(call: ComputeCall, rule: SecurityRule) -> Json:
    remote = SECURITY_GROUPS.get(call.tx, rule.remote_group_id) if rule.remote_group_id else None
    unlimited = _ANY if rule.protocol else None
    return {
        "id": rule.id,
        "parent_group_id": rule.security_group_id,
        "ip_protocol": rule.protocol,
        "from_port": unlimited if rule.port_range_min is None else rule.port_range_min,
        "to_port": unlimited if rule.port_range_max is None else rule.port_range_max,
        "ip_range": {"cidr": rule.remote_ip_prefix} if rule.remote_ip_prefix else {},
        "group": {"name": remote.name, "tenant_id": remote.project_id} if remote else {},
    }
