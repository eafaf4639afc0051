"""The rules of security groups. The wording of some refusals is Neutron's, which clients match."""

from typing import Literal

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Text
from skerry.network import ip_protocols, ownership, sync
from skerry.network.ip_addresses import parse_range
from skerry.network.ownership import NewDescribed
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESS_GROUPS, SECURITY_GROUPS, SECURITY_RULES, SecurityRule

_VERSIONS = {"ipv4": 4, "ipv6": 6}


class NewSecurityRule(NewDescribed, kw_only=True):
    security_group_id: str
    direction: Literal["ingress", "egress"]
    ethertype: Text = "IPv4"
    protocol: Text | int | None = None
    port_range_min: int | None = None
    port_range_max: int | None = None
    remote_ip_prefix: Text | None = None
    remote_group_id: str | None = None
    remote_address_group_id: str | None = None


def create_security_rule(ctx: Context[NetworkService], new: NewSecurityRule) -> SecurityRule:
    group = ownership.get_own(ctx, SECURITY_GROUPS, new.security_group_id)
    if (version := _VERSIONS.get(new.ethertype.lower())) is None:
        raise Invalid(f"'ethertype' must be IPv4 or IPv6, not '{new.ethertype}'.")
    if sum(map(bool, (new.remote_ip_prefix, new.remote_group_id, new.remote_address_group_id))) > 1:
        raise Invalid(
            "Give at most one of 'remote_ip_prefix', 'remote_group_id' and "
            "'remote_address_group_id'."
        )
    protocol = None if new.protocol in (None, "") else str(new.protocol).strip().lower()
    _check_range(ip_protocols.number(protocol, version), new.port_range_min, new.port_range_max)
    with ctx.as_owner(group) as owner:
        if new.remote_group_id:
            ownership.get(ctx.tx, owner.caller, SECURITY_GROUPS, new.remote_group_id)
        if new.remote_address_group_id:
            ownership.get(ctx.tx, owner.caller, ADDRESS_GROUPS, new.remote_address_group_id)
    rule = SecurityRule(
        project_id=group.project_id,
        description=new.description,
        security_group_id=group.id,
        direction=new.direction,
        ethertype=f"IPv{version}",
        protocol=None if protocol == "any" else protocol,
        port_range_min=new.port_range_min,
        port_range_max=new.port_range_max,
        remote_ip_prefix=_prefix(new.remote_ip_prefix, version) if new.remote_ip_prefix else None,
        remote_group_id=new.remote_group_id or None,
        remote_address_group_id=new.remote_address_group_id or None,
    )
    for other in SECURITY_RULES.all(ctx.tx, security_group_id=group.id):
        if _meaning(other) == _meaning(rule):
            text = f"Security group rule already exists. Rule id is {other.id}."
            raise Conflict(text).named("SecurityGroupRuleExists")
    sync.after_commit(ctx)
    ownership.revise(ctx.tx, SECURITY_GROUPS, group)
    return ownership.add(ctx.service, ctx.tx, SECURITY_RULES, rule)


def delete_security_rule(ctx: Context[NetworkService], rule_id: str) -> None:
    rule = ctx.owned(SECURITY_RULES, rule_id)
    ownership.revise(ctx.tx, SECURITY_GROUPS, SECURITY_GROUPS.get(ctx.tx, rule.security_group_id))
    ownership.drop(ctx.tx, SECURITY_RULES, rule)
    sync.after_commit(ctx)


def _meaning(rule: SecurityRule) -> object:
    permit = ip_protocols.firewall_rule(rule)
    permit = structs.replace(permit, cidr=None) if str(permit.cidr).endswith("/0") else permit
    return permit, rule.remote_address_group_id


def _prefix(text: str, version: int) -> str:
    if (cidr := parse_range(text, "remote_ip_prefix")).version != version:
        raise Invalid(f"Conflicting value ethertype IPv{version} for the prefix {cidr}.")
    return str(cidr)


def _check_range(protocol: int | None, low: int | None, high: int | None) -> None:
    if low is None and high is None:
        return
    if protocol in ip_protocols.ICMP:
        for part, value in (("type", low), ("code", high)):
            if not 0 <= (value or 0) <= 255:
                raise Invalid(f"Invalid value for ICMP {part} {value}: it must be 0 to 255.")
        if low is None:
            raise Invalid("An ICMP code is given, but the ICMP type (port-range-min) is missing.")
    elif protocol in ip_protocols.WITH_PORTS:
        for port in (low, high):
            if port is not None and not 1 <= port <= 65535:
                raise Invalid(f"Invalid value for port {port}: it must be 1 to 65535.")
        if low is None or high is None or low > high:
            raise Invalid("A range needs both ends, and port_range_min must be <= port_range_max.")
    else:
        raise Invalid("A port range needs a protocol that has ports, such as tcp or udp.")
