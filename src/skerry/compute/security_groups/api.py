"""The routes of /os-security-groups and their rules. Nova knows only of ingress rules."""

from msgspec import Struct

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.security_groups.records import (
    add_security_group,
    list_server_security_groups,
    remove_security_group,
)
from skerry.compute.security_groups.views import ANY_ICMP, rule_view, security_group_views
from skerry.compute.service import network_context
from skerry.core.errors import Conflict, Invalid, translate_error
from skerry.core.fields import Json, Name, Text
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.security_groups.records import (
    GroupChanges,
    NewGroup,
    create_security_group,
    default_security_group,
    delete_security_group,
    update_security_group,
)
from skerry.network.security_groups.rules import (
    NewSecurityRule,
    create_security_rule,
    delete_security_rule,
)
from skerry.network.tables import SECURITY_GROUPS

routes = Routes("/v2.1")

_GROUPS, _GROUP = "/os-security-groups", "/os-security-groups/{group_id}"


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


@routes.get(_GROUPS, until=mv.NO_PROXIES, allow=READER, writes=True)
def index(call: ComputeCall) -> Json:
    default_security_group(call.tx, call.caller.project_id)
    return {
        "security_groups": security_group_views(
            call, SECURITY_GROUPS.all(call.tx, call.scope(SECURITY_GROUPS))
        )
    }


@routes.post(_GROUPS, until=mv.NO_PROXIES, allow=MEMBER, envelope="security_group")
def create(call: ComputeCall, body: GroupFields) -> Json:
    new = NewGroup(name=body.name, description=body.description)
    with translate_error(Conflict, Invalid):
        return {
            "security_group": security_group_views(
                call, [create_security_group(network_context(call), new)]
            )[0]
        }


@routes.get(_GROUP, until=mv.NO_PROXIES, allow=READER)
def show(call: ComputeCall, group_id: str) -> Json:
    return {
        "security_group": security_group_views(call, [call.owned(SECURITY_GROUPS, group_id)])[0]
    }


@routes.put(_GROUP, until=mv.NO_PROXIES, allow=MEMBER, envelope="security_group")
def update(call: ComputeCall, group_id: str, body: GroupFields) -> Json:
    changes = GroupChanges(name=body.name, description=body.description)
    with translate_error(Conflict, Invalid):
        group = update_security_group(network_context(call), group_id, changes)
    return {"security_group": security_group_views(call, [group])[0]}


@routes.delete(_GROUP, until=mv.NO_PROXIES, allow=MEMBER, status=202)
def delete(call: ComputeCall, group_id: str) -> None:
    with translate_error(Conflict, Invalid):
        delete_security_group(network_context(call), group_id)


@routes.post(
    "/os-security-group-rules", until=mv.NO_PROXIES, allow=MEMBER, envelope="security_group_rule"
)
def create_rule(call: ComputeCall, body: NewRule) -> Json:
    cidr = None if body.group_id else body.cidr or "0.0.0.0/0"
    new = NewSecurityRule(
        security_group_id=body.parent_group_id,
        direction="ingress",
        ethertype="IPv6" if ":" in (cidr or "") else "IPv4",
        protocol=body.ip_protocol,
        port_range_min=None if body.from_port == ANY_ICMP else body.from_port,
        port_range_max=None if body.to_port == ANY_ICMP else body.to_port,
        remote_ip_prefix=cidr,
        remote_group_id=body.group_id,
    )
    with translate_error(Conflict, Invalid):
        return {
            "security_group_rule": rule_view(call, create_security_rule(network_context(call), new))
        }


@routes.delete("/os-security-group-rules/{rule_id}", until=mv.NO_PROXIES, allow=MEMBER, status=202)
def delete_rule(call: ComputeCall, rule_id: str) -> None:
    delete_security_rule(network_context(call), rule_id)


@routes.get(SERVER + _GROUPS, allow=READER)
def index_of_server(call: ComputeCall, server_id: str) -> Json:
    return {
        "security_groups": security_group_views(call, list_server_security_groups(call, server_id))
    }


@routes.action(SERVER, "addSecurityGroup", allow=MEMBER)
def add_to_server(call: ComputeCall, server_id: str, body: GroupName) -> None:
    add_security_group(call, server_id, body.name)


@routes.action(SERVER, "removeSecurityGroup", allow=MEMBER)
def remove_from_server(call: ComputeCall, server_id: str, body: GroupName) -> None:
    remove_security_group(call, server_id, body.name)
