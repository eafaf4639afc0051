"""Creating a server, or several alike."""

import secrets
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, field, structs

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.flavors.lookup import Reference, get_requested_flavor
from skerry.compute.guests.files import create_guest_files
from skerry.compute.guests.records import add_guest
from skerry.compute.hardware.block_device_mappings import (
    DiskMapping,
    LegacyMapping,
    choose_root_disk,
    from_legacy,
    local_disk_mappings,
    reserve_volumes,
    validate_mappings,
)
from skerry.compute.hardware.device_tags import refuse_lost_tag
from skerry.compute.hardware.machine_types import pin_machine_type
from skerry.compute.hardware.ports import Networks, bind_ports, validate_networks
from skerry.compute.hardware.properties import read_extra_specs, read_image_properties
from skerry.compute.hardware.root_disk import RootDisk
from skerry.compute.hardware.validation import validate_hardware
from skerry.compute.instance_actions.records import open_action
from skerry.compute.key_pairs.records import key_fields
from skerry.compute.metadata.user_data import UserData, normalize_user_data
from skerry.compute.scheduler.choose_host import choose_host
from skerry.compute.scheduler.hints import Hints, hint_vetoes
from skerry.compute.scheduler.zones import forced_host, host_vetoes, requested_zone
from skerry.compute.servers.delete import await_new_volumes, tear_down
from skerry.compute.servers.lifecycle import LIFECYCLE
from skerry.compute.servers.metadata import Metadata
from skerry.compute.servers.password import generate_password
from skerry.compute.servers.steps import finish
from skerry.compute.servers.tags import Tags
from skerry.compute.servers.update import ServerDetails
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import MAIN, SERVER_GROUPS, SERVERS, Flavor, Server
from skerry.core.errors import Invalid, NoValidHost, OverQuota, as_invalid
from skerry.core.fields import Flag, Name, Text, Unsupported, boolean, refuse_unsupported
from skerry.core.operations import operation, step, stored_as
from skerry.core.table import new_id
from skerry.http.microversions import Version, versioned
from skerry.placement.hints import hint_ids
from skerry.volume.attachments.create import reserve_volume
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment

ServerCount = Annotated[int, Meta(ge=1, le=1000)]


class GroupName(Body):
    name: Name


class NewServer(ServerDetails, kw_only=True):
    name: Name
    flavor_ref: Reference = field(name="flavorRef")
    image_ref: str | None = field(name="imageRef", default=None)
    block_device_mapping_v2: Annotated[list[DiskMapping], Meta(max_length=64)] = []
    block_device_mapping: Annotated[list[LegacyMapping], Meta(max_length=64)] | None = None
    networks: Networks = None
    security_groups: Annotated[list[GroupName], Meta(max_length=100)] | None = None
    availability_zone: str | None = None
    metadata: Metadata | None = None
    user_data: UserData | None = None
    config_drive: Flag | None = None
    key_name: str | None = None
    admin_password: Text | None = field(name="adminPass", default=None)
    min_count: ServerCount = 1
    max_count: ServerCount | None = None
    return_reservation_id: Flag = False
    tags: Annotated[Tags, versioned(since=mv.CREATE_WITH_TAGS)] = []
    host: Annotated[str | None, versioned(since=mv.REQUESTED_HOST)] = None
    hypervisor_hostname: Annotated[str | None, versioned(since=mv.REQUESTED_HOST)] = None
    personality: Unsupported = None
    trusted_image_certificates: Unsupported = None


class CreateRequest(Body):
    """The whole body of the request. Nova takes the scheduler hints under either of two keys."""

    server: NewServer
    hints: Hints | None = field(name="os:scheduler_hints", default=None)
    extension_hints: Hints | None = field(name="OS-SCH-HNT:scheduler_hints", default=None)


class Reservation(NamedTuple):
    servers: list[Server]
    admin_password: str


def create_servers(
    ctx: ComputeContext, new: NewServer, hints: Hints, version: Version
) -> Reservation:
    """Create as many servers as the quota allows, from `min_count` up to `max_count`."""
    max_count = new.max_count or new.min_count
    new = _checked(new, max_count, version)
    flavor = get_requested_flavor(ctx.tx, ctx.caller, new.flavor_ref)
    root = choose_root_disk(ctx, new.block_device_mapping_v2, new.image_ref, flavor)
    if root.image_id and not flavor.disk and version > mv.BASE:  # The release allowed it.
        ctx.caller.require_admin("boot from an image with a flavor whose disk is 0")
    template = structs.replace(_template(ctx, new, hints, flavor, root), **new.changes(version))
    vetoes = hint_vetoes(ctx, hints) | host_vetoes(ctx, _requested_host(new))
    reservation = Reservation([], new.admin_password or generate_password())
    for number in range(max_count):
        name = template.name if max_count == 1 else f"{template.name[:250]}-{number + 1}"
        server = structs.replace(template, id=new_id(), name=name, launch_index=number)
        try:
            _admit_quota(ctx, server)
        except OverQuota:
            if number < new.min_count:
                raise
            break
        reservation.servers.append(
            _schedule_and_create(ctx, server, new, root, vetoes, reservation.admin_password)
        )
    return reservation


def _checked(new: NewServer, max_count: int, version: Version) -> NewServer:
    """Make the checks that need no rows, and return the request with its mappings in one form."""
    refuse_unsupported(new)
    if max_count < new.min_count:
        raise Invalid("'max_count' cannot be less than 'min_count'.")
    if new.hostname and max_count > 1:
        raise Invalid("A 'hostname' can go to one server only: the count must be 1.")
    if new.block_device_mapping:
        if new.block_device_mapping_v2:
            raise Invalid("Give only one of 'block_device_mapping' and 'block_device_mapping_v2'.")
        mappings = list(from_legacy(new.block_device_mapping, new.image_ref))
        new = structs.replace(new, block_device_mapping_v2=mappings)
    validate_mappings(new.block_device_mapping_v2, new.image_ref, max_count)
    validate_networks(new.networks, max_count)
    for mapping in new.block_device_mapping_v2:
        refuse_lost_tag(mapping.tag, version, mv.HYPERVISOR_PAGES)
    for nic in new.networks if isinstance(new.networks, list) else ():
        refuse_lost_tag(nic.tag, version, mv.AUTO_NETWORKS)
    return new


def _requested_host(new: NewServer) -> str | None:
    """Return the host that the request names. A hypervisor has the name of its host."""
    named = {new.host, new.hypervisor_hostname} - {None}
    if forced := forced_host(new.availability_zone):
        if named:
            raise Invalid("Name a host either in 'availability_zone', or as 'host'.")
        return forced
    if len(named) > 1:
        raise Invalid(f"The host {new.host} has no hypervisor {new.hypervisor_hostname}.")
    return named.pop() if named else None


def _template(
    ctx: ComputeContext, new: NewServer, hints: Hints, flavor: Flavor, root: RootDisk
) -> Server:
    """Return a row with all that the servers of one request have in common."""
    caller = ctx.caller
    zone = requested_zone(ctx, new.availability_zone)
    specs = read_extra_specs(flavor.extra_specs)
    config_drive = boolean(new.config_drive or False, "config_drive")
    config_drive |= ctx.service.settings.force_config_drive
    key = key_fields(ctx, new.key_name)
    with as_invalid():
        groups = [ctx.owned(SERVER_GROUPS, each) for each in hint_ids(hints.group or [])]
    if len(groups) > 1:
        raise Invalid("A server can be in only one 'group'.")
    server = Server(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="building",
        name=new.name,
        metadata=new.metadata or {},
        tags=sorted(set(new.tags)),
        user_data=normalize_user_data(new.user_data),
        **key,
        reservation_id=f"r-{secrets.token_hex(4)}",
        group_id=groups[0].id if groups else None,
        scheduler_hints=hints.as_lists(),
        flavor_id=flavor.id,
        flavor=flavor.for_server(),
        ram=flavor.ram,
        vcpus=flavor.vcpus,
        disk=root.size_gib,
        ephemeral=flavor.ephemeral,
        swap=flavor.swap,
        image_id=root.image_id,
        image_properties=root.image_properties,
        hardware_properties=read_image_properties(
            root.image_properties, specs, config_drive=config_drive
        ),
        hardware_specs=specs,
        local_mappings=local_disk_mappings(new.block_device_mapping_v2, root, flavor),
        asked_zone=zone,
        zone=zone,
    )
    return validate_hardware(server, [])


def _admit_quota(ctx: ComputeContext, server: Server) -> None:
    ctx.service.quota.admit(ctx.tx, SERVERS.charges(server))
    counts = {"metadata_items": len(server.metadata)}
    if server.group_id:
        counts["server_group_members"] = SERVERS.count(ctx.tx, group_id=server.group_id) + 1
    ctx.service.quota.admit_count(ctx.tx, server.project_id, server.user_id, **counts)


def _schedule_and_create(
    ctx: ComputeContext,
    server: Server,
    new: NewServer,
    root: RootDisk,
    vetoes: dict[str, str],
    password: str,
) -> Server:
    """Choose a host, reserve volumes and ports, and start the build.

    If there is no valid host, the server is stored in error, as in Nova.
    """
    service, tx = ctx.service, ctx.tx
    action = open_action(tx, ctx.caller, server, "create")
    server = structs.replace(server, action_id=action.id)
    try:
        host = choose_host(service, tx, server, vetoes)
    except NoValidHost as error:
        return service.engine.refuse(tx, create_server_operation, server, str(error))
    server = structs.replace(server, host=host.name, zone=host.zone)
    server = pin_machine_type(server, service.hosts[host.name])
    server = reserve_volumes(ctx, server, new.block_device_mapping_v2, root)
    groups = [group.name for group in new.security_groups or ()]
    bind_ports(ctx, server, new.networks, groups)
    add_guest(tx, server, MAIN, host.name, source_id=server.image_id, admin_password=password)
    return service.engine.create(tx, create_server_operation, server)


def _undo_create(job: ServerJob) -> None:
    tear_down(job, terminated=False)


@operation("server.create.v1", LIFECYCLE, during="building", failed="error", undo=_undo_create)
def create_server_operation(job: ServerJob) -> None:
    has_no_volumes = prepare_first_guest(job)
    if not has_no_volumes:
        await_new_volumes(job)
        reserve_new_volumes(job)
    finish(job, "active")


@step
@stored_as("prepare")
def prepare_first_guest(job: ServerJob) -> bool:
    """Return whether the server has no volumes. Format 1 stored None, whatever it had."""
    create_guest_files(job, MAIN)
    with job.read() as (tx, server):
        return not (server.new_volumes or ATTACHMENTS.first(tx, server_id=job.id))


@step
def reserve_new_volumes(job: ServerJob) -> None:
    with job.write() as (tx, server):
        for attachment in msgspec.convert(server.new_volumes, list[Attachment]):
            if (volume := VOLUMES.get(tx, attachment.volume_id)).status == "error":
                raise Invalid(f"Volume {volume.id} could not be made. {volume.fault}")
            if not ATTACHMENTS.find(tx, attachment.id):  # Format 1 did not reserve them earlier.
                reserve_volume(tx, volume, attachment)
