"""Accepting a request for one server, or for several alike."""

import base64
import secrets
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field, structs

from skerry.compute import (
    boot_disks,
    boot_ports,
    flavors,
    guests,
    hardware,
    hardware_properties,
    history,
    key_pairs,
    operations,
    placing,
    servers,
)
from skerry.compute.actions import ComputeContext
from skerry.compute.boot_disks import DiskMapping, Root
from skerry.compute.boot_ports import Nic
from skerry.compute.drivers.protocol import NIC_SLOTS
from skerry.compute.tables import MAIN, SERVER_GROUPS, SERVERS, Flavor, Server
from skerry.core.errors import Invalid, NoValidHost, OverQuota, as_invalid
from skerry.core.fields import Flag, Name, Text, Unsupported, boolean, refuse_unsupported
from skerry.core.table import new_id
from skerry.placement.scheduler import require_zone

ServerCount = Annotated[int, Meta(ge=1, le=1000)]
_MOST_USER_DATA = 49151  # That is 65,535 in base64.


class GroupName(Struct):
    name: Name


class NewServer(servers.Details, kw_only=True):
    name: Name
    flavor_ref: flavors.Reference = field(name="flavorRef")
    image_ref: str | None = field(name="imageRef", default=None)
    block_device_mapping_v2: Annotated[list[DiskMapping], Meta(max_length=64)] = []
    networks: Annotated[list[Nic], Meta(max_length=NIC_SLOTS)] | None = None
    security_groups: Annotated[list[GroupName], Meta(max_length=100)] | None = None
    availability_zone: str | None = None
    metadata: servers.Metadata | None = None
    user_data: Annotated[str, Meta(description="In base64, of at most 49,151 bytes")] | None = None
    config_drive: Flag | None = None
    key_name: str | None = None
    admin_password: Text | None = field(name="adminPass", default=None)
    min_count: ServerCount = 1
    max_count: ServerCount | None = None
    return_reservation_id: Flag = False
    block_device_mapping: Unsupported = None
    personality: Unsupported = None


class Hints(Struct):
    """As in OpenStack, a hint that no filter knows is ignored."""

    group: str | None = None
    same_host: str | list[str] = []
    different_host: str | list[str] = []


class Reservation(NamedTuple):
    servers: list[Server]
    admin_password: str


def create(ctx: ComputeContext, new: NewServer, hints: Hints) -> Reservation:
    """Make as many servers as the quota allows, between the two counts."""
    refuse_unsupported(new)
    if (most := new.max_count or new.min_count) < new.min_count:
        raise Invalid("'max_count' cannot be less than 'min_count'.")
    boot_disks.check(new.block_device_mapping_v2, new.image_ref, most)
    boot_ports.check(new.networks or (), most)
    flavor = flavors.named_in_body(ctx.tx, ctx.caller, new.flavor_ref)
    root = boot_disks.root_of(ctx, new.block_device_mapping_v2, new.image_ref, flavor)
    pattern = _pattern(ctx, new, hints, flavor, root)
    vetoes = _vetoes(ctx, new, hints)
    made = Reservation([], new.admin_password or servers.new_password())
    for number in range(most):
        name = pattern.name if most == 1 else f"{pattern.name[:250]}-{number + 1}"
        server = structs.replace(pattern, id=new_id(), name=name, launch_index=number)
        try:
            _admit(ctx, server)
        except OverQuota:
            if number < new.min_count:
                raise
            break
        made.servers.append(_build(ctx, server, new, root, vetoes, made.admin_password))
    return made


def _pattern(
    ctx: ComputeContext, new: NewServer, hints: Hints, flavor: Flavor, root: Root
) -> Server:
    """Return what the servers of one request have in common."""
    caller = ctx.caller
    if zone := (new.availability_zone or "").partition(":")[0] or None:
        require_zone(zone, ctx.service.zones)
    specs = hardware_properties.of_flavor(flavor.extra_specs)
    config_drive = boolean(new.config_drive or False, "config_drive")
    config_drive |= ctx.service.settings.force_config_drive
    with as_invalid():
        key = key_pairs.get(ctx, new.key_name) if new.key_name else None
        group = ctx.owned(SERVER_GROUPS, hints.group) if hints.group else None
    server = Server(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="building",
        name=new.name,
        metadata=new.metadata or {},
        user_data=_user_data(new.user_data or ""),
        key_name=key.name if key else None,
        public_key=key.public_key if key else None,
        reservation_id=f"r-{secrets.token_hex(4)}",
        group_id=group.id if group else None,
        flavor_id=flavor.id,
        ram=flavor.ram,
        vcpus=flavor.vcpus,
        disk=root.size_gib,
        ephemeral=flavor.ephemeral,
        swap=flavor.swap,
        image_id=root.image_id,
        image_properties=root.image_properties,
        hardware_properties=hardware_properties.of_image(
            root.image_properties, specs, config_drive=config_drive
        ),
        hardware_specs=specs,
        local_mappings=boot_disks.local_mappings(new.block_device_mapping_v2, root, flavor),
        asked_zone=zone,
        zone=zone,
    )
    return hardware.fitted(structs.replace(server, **new.changes()), [])


def _user_data(text: str) -> str | None:
    """Ruby and base64(1) break their output into lines."""
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise Invalid("Invalid input for 'server.user_data': it is not in base64.") from None
    if len(data) > _MOST_USER_DATA:
        raise Invalid(f"'user_data' holds {len(data)} bytes, and the limit is {_MOST_USER_DATA}.")
    return base64.b64encode(data).decode() or None


def _vetoes(ctx: ComputeContext, new: NewServer, hints: Hints) -> dict[str, str]:
    def hosts_of(hint: str | list[str]) -> list[str]:
        with as_invalid():
            named = [
                ctx.owned(SERVERS, each) for each in ([hint] if isinstance(hint, str) else hint)
            ]
        return [server.host for server in named if server.host]

    vetoes = dict.fromkeys(hosts_of(hints.different_host), "has a server of 'different_host'")
    if hints.same_host:
        vetoes |= placing.all_but(ctx.service, hosts_of(hints.same_host), "is not the 'same_host'")
    if host := (new.availability_zone or "").partition(":")[2].strip(":").partition(":")[0]:
        ctx.caller.require_admin("choose a server's host")
        if host not in ctx.service.hosts:
            raise Invalid(f"There is no compute host '{host}'.")
        vetoes |= placing.all_but(ctx.service, [host], "is not the host that was asked for")
    return vetoes


def _admit(ctx: ComputeContext, server: Server) -> None:
    ctx.service.quota.admit(ctx.tx, SERVERS.charges(server))
    counts = {"metadata_items": len(server.metadata)}
    if server.group_id:
        counts["server_group_members"] = SERVERS.count(ctx.tx, group_id=server.group_id) + 1
    ctx.service.quota.admit_count(ctx.tx, server.project_id, server.user_id, **counts)


def _build(
    ctx: ComputeContext,
    server: Server,
    new: NewServer,
    root: Root,
    vetoes: dict[str, str],
    password: str,
) -> Server:
    service, tx = ctx.service, ctx.tx
    action = history.open_action(tx, ctx.caller, server, "create")
    server = structs.replace(server, action_id=action.id)
    try:
        host = placing.best_host(service, tx, server, vetoes)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create, server, str(error))
    server = structs.replace(server, host=host.name, zone=host.zone)
    server = hardware.on_host(server, service.hosts[host.name])
    server = boot_disks.claim_volumes(ctx, server, new.block_device_mapping_v2, root)
    groups = [group.name for group in new.security_groups or ()]
    boot_ports.bind(ctx, server, new.networks or (), groups)
    guests.add(tx, server, MAIN, host.name, source_id=server.image_id, admin_password=password)
    return service.engine.create(tx, operations.create, server)
