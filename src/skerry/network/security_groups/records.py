"""Creating, changing and deleting security groups, and putting ports in them."""

from collections.abc import Iterable

from msgspec import UNSET

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.json_columns import has_item
from skerry.network import ownership, sync
from skerry.network.ownership import NameChanges, NewDescribed, Tags
from skerry.network.service import NetworkService
from skerry.network.tables import (
    PORTS,
    SECURITY_GROUPS,
    SECURITY_RULES,
    Port,
    SecurityGroup,
    SecurityRule,
)

DEFAULT = "default"


class NewGroup(NewDescribed, kw_only=True):
    tags: Tags = []
    stateful: bool = True


class GroupChanges(NameChanges, kw_only=True):
    stateful: bool = True


def default_security_group(tx: Transaction, project_id: str) -> SecurityGroup:
    """Return a project's default group, which is made when it is first needed."""
    if group := SECURITY_GROUPS.first(tx, project_id=project_id, name=DEFAULT):
        return group
    group = SecurityGroup(project_id=project_id, name=DEFAULT, description="Default security group")
    group = SECURITY_GROUPS.insert(tx, group)
    for rule in (*_open_rules(group, "egress"), *_open_rules(group, "ingress", group.id)):
        SECURITY_RULES.insert(tx, rule)
    return group


def create_security_group(ctx: Context[NetworkService], new: NewGroup) -> SecurityGroup:
    _require_stateful(new.stateful)
    _require_not_default(new.name)
    group = SecurityGroup(
        project_id=new.owner(ctx.caller), name=new.name, description=new.description, tags=new.tags
    )
    default_security_group(ctx.tx, group.project_id)
    group = ownership.add(ctx.service, ctx.tx, SECURITY_GROUPS, group)
    for rule in _open_rules(group, "egress"):
        ownership.add(ctx.service, ctx.tx, SECURITY_RULES, rule)
    return group


def update_security_group(
    ctx: Context[NetworkService], group_id: str, changes: GroupChanges
) -> SecurityGroup:
    group = ownership.get_own(ctx, SECURITY_GROUPS, group_id)
    _require_stateful(changes.stateful)
    if changes.name is not UNSET and changes.name != group.name:
        if group.name == DEFAULT:
            text = "The default security group cannot be renamed."
            raise Conflict(text).named("SecurityGroupCannotUpdateDefault")
        _require_not_default(changes.name)
    return ownership.change(ctx.tx, SECURITY_GROUPS, group, **changes.naming)


def delete_security_group(ctx: Context[NetworkService], group_id: str) -> None:
    group = ownership.get_own(ctx, SECURITY_GROUPS, group_id)
    if PORTS.first(ctx.tx, has_item(PORTS.c.security_groups, group.id)):
        text = f"Security group {group.id} is in use by a port."
        raise Conflict(text).named("SecurityGroupInUse")
    if group.name == DEFAULT and not ctx.caller.is_admin:
        text = "Only an administrator may delete a default security group."
        raise Conflict(text).named("SecurityGroupCannotRemoveDefault")
    rules = SECURITY_RULES.c
    about = (rules.security_group_id == group.id) | (rules.remote_group_id == group.id)
    SECURITY_RULES.delete_all(ctx.tx, about)
    ownership.drop(ctx.tx, SECURITY_GROUPS, group)
    sync.after_commit(ctx)


def find_security_group(tx: Transaction, project_id: str, reference: str) -> SecurityGroup:
    """Return the group with this id or name: the project's own, or else one shared with it."""
    if reference == DEFAULT:
        return default_security_group(tx, project_id)
    named = (SECURITY_GROUPS.c.id == reference.lower()) | (SECURITY_GROUPS.c.name == reference)
    found = SECURITY_GROUPS.all(tx, named, project_id=project_id)
    found = found or SECURITY_GROUPS.all(tx, named, ownership.granted(project_id, SECURITY_GROUPS))
    if not found:
        raise SECURITY_GROUPS.not_found(reference)
    if len(found) > 1:
        raise Conflict(f"Several security groups are named '{reference}'. Use an id.")
    return found[0]


def security_groups_of(tx: Transaction, ports: Iterable[Port]) -> list[SecurityGroup]:
    """Return the groups that any of these ports is in."""
    ids = {group_id for port in ports for group_id in port.security_groups}
    return SECURITY_GROUPS.all(tx, id=ids) if ids else []


def set_security_groups(ctx: Context[NetworkService], port: Port, group_ids: Iterable[str]) -> Port:
    """Put a port in exactly these groups. Its firewall changes before the request is answered."""
    ids = list(dict.fromkeys(group_ids))
    if ids and not port.port_security_enabled:
        raise Invalid(f"Port {port.id} has no port security, so it cannot have security groups.")
    sync.after_commit(ctx)
    return ownership.change(ctx.tx, PORTS, port, security_groups=ids)


def _open_rules(
    group: SecurityGroup, direction: str, remote_group_id: str | None = None
) -> list[SecurityRule]:
    return [
        SecurityRule(
            project_id=group.project_id,
            security_group_id=group.id,
            direction=direction,
            ethertype=ethertype,
            remote_group_id=remote_group_id,
        )
        for ethertype in ("IPv4", "IPv6")
    ]


def _require_stateful(stateful: bool) -> None:
    if not stateful:
        raise Invalid("Security groups are always stateful: 'stateful' must be true.")


def _require_not_default(name: str) -> None:
    if name.lower() == DEFAULT:
        text = "The name 'default' is kept for the default security group."
        raise Conflict(text).named("SecurityGroupDefaultAlreadyExists")
