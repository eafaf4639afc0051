"""Rebuilding a server: giving it a new root disk from an image."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import UNSET, UnsetType, field, structs

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.guests.records import add_guest
from skerry.compute.hardware.disks import CDROM, ROOT, root_volume
from skerry.compute.hardware.machine_types import pin_machine_type
from skerry.compute.hardware.properties import devices_of, read_image_properties
from skerry.compute.hardware.root_disk import RootDisk, root_disk_from_image
from skerry.compute.hardware.validation import validate_hardware
from skerry.compute.key_pairs.records import key_fields
from skerry.compute.metadata.user_data import UserData, normalize_user_data
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server, require_host
from skerry.compute.servers.metadata import Metadata, admit_metadata
from skerry.compute.servers.password import generate_password
from skerry.compute.servers.rebuild_volume import (
    await_reimage,
    is_root_volume_sound,
    leave_powered_off,
    reimage,
    reimaged_root,
)
from skerry.compute.servers.shutdown import shut_down
from skerry.compute.servers.steps import finish, prepare_guest, promote_guest, restore_prior_state
from skerry.compute.servers.update import ServerDetails
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import NEXT, SERVERS, LocalMapping, Server, config_of
from skerry.core.errors import Invalid
from skerry.core.fields import Name, Text, Unsupported, refuse_unsupported
from skerry.core.operations import operation, step
from skerry.http.microversions import versioned
from skerry.image.images.lookup import require_visible_to_owner
from skerry.network import sync
from skerry.volume.attachments.lookup import attached_volumes


class Rebuild(ServerDetails, kw_only=True):
    image_ref: str = field(name="imageRef")
    metadata: Metadata | None = None
    admin_password: Text | None = field(name="adminPass", default=None)
    key_name: Annotated[Name | UnsetType | None, versioned(since=mv.REBUILD_KEY_PAIR)] = UNSET
    user_data: Annotated[UserData | UnsetType | None, versioned(since=mv.NO_PERSONALITY)] = UNSET
    personality: Unsupported = None
    trusted_image_certificates: Unsupported = None
    preserve_ephemeral: Unsupported = None


def rebuild_server(ctx: ComputeCall, server_id: str, body: Rebuild) -> tuple[Server, str]:
    """Admit a rebuild. Return the server as it will be, and its new password."""
    refuse_unsupported(body)
    server = get_ready_server(ctx, rebuild_server_operation, server_id)
    require_visible_to_owner(ctx, server, image_id := id_from_reference(body.image_ref))
    changes = body.changes(ctx.version)
    if body.metadata is not None:
        admit_metadata(ctx, server, body.metadata)
        changes["metadata"] = body.metadata
    if body.key_name is not UNSET:
        changes |= key_fields(ctx, body.key_name)
    if body.user_data is not UNSET:
        changes["user_data"] = normalize_user_data(body.user_data)
    sync.update_names_after_commit(ctx.service.network, ctx.tx)
    if server.image_id or not ctx.at_least(mv.REBUILD_VOLUME_BACKED):
        rebuilt = _rebuilt(ctx, server, image_id)
        operation, source_id = rebuild_server_operation, rebuilt.image_id
    else:
        rebuilt = with_image(ctx, server, reimaged_root(ctx, server, image_id))
        operation, source_id = rebuild_on_volume_operation, image_id
    server = SERVERS.update(ctx.tx, server, **changes | config_of(rebuilt))
    password = body.admin_password or generate_password()
    add_guest_on_same_host(ctx, server, NEXT, password, source_id=source_id)
    return start_action(ctx, operation, server, "rebuild"), password


def _rebuilt(ctx: ComputeContext, server: Server, image_id: str) -> Server:
    """Return the server with the root disk and the hardware that the rebuild gives it.

    A root volume keeps its data, and only its image metadata is read again for the hardware.
    """
    same_image = image_id == server.image_properties.get("image_id")
    if not server.image_id:
        if not same_image:
            raise Invalid(
                "A server that boots from a volume cannot be rebuilt with another image "
                f"before API version {mv.REBUILD_VOLUME_BACKED}."
            )
        volume = root_volume(ctx.tx, server.id)
        properties = volume.image_metadata | {"image_id": image_id}
        return with_image(ctx, server, RootDisk(None, 0, properties, is_iso=False))
    root = root_disk_from_image(ctx, image_id, server.ram, server.disk)
    mapped = {mapping.name: mapping for mapping in server.local_mappings}
    if same_image and mapped.keys() & {ROOT, CDROM}:  # A mapping may overrule the image's format.
        root = root._replace(is_iso=CDROM in mapped)
    earlier = mapped.get(CDROM if root.is_iso else ROOT, LocalMapping(ROOT))
    blank = [mapping for name, mapping in mapped.items() if name not in (ROOT, CDROM)]
    mappings = [*root.local_mappings(earlier.bus, earlier.tag), *blank]
    return with_image(ctx, structs.replace(server, local_mappings=mappings), root)


def with_image(
    ctx: ComputeContext, server: Server, root: RootDisk, other_disks: Sequence[LocalMapping] = ()
) -> Server:
    """Return the server with the hardware that another image asks for, if its host has that."""
    config_drive = devices_of(server).config_drive
    server = structs.replace(
        server,
        image_id=root.image_id,
        image_properties=root.image_properties,
        hardware_properties=read_image_properties(
            root.image_properties, server.hardware_specs, config_drive=config_drive
        ),
    )
    attached = [attachment for attachment, _ in attached_volumes(ctx.tx, server.id)]
    host = ctx.service.hosts[require_host(server)]
    return pin_machine_type(validate_hardware(server, attached, other_disks), host)


def add_guest_on_same_host(
    ctx: ComputeContext, server: Server, role: str, password: str, **differences: object
) -> None:
    """Add a guest that runs in place of the main one, and so takes no more host capacity."""
    host = require_host(server)
    add_guest(ctx.tx, server, role, host, takes_room=False, admin_password=password, **differences)


@operation(
    "server.rebuild.v1", LIFECYCLE, during="rebuilding", failed="error", undo=restore_prior_state
)
def rebuild_server_operation(job: ServerJob) -> None:
    """The old disk is kept until the new guest has started."""
    shut_down(job)
    prepare_guest(job, NEXT)
    promote_guest(job, NEXT)
    finish(job, "stopped" if was_stopped(job) else "active")


def _undo_rebuild_on_volume(job: ServerJob) -> None:
    if is_root_volume_sound(job):
        restore_prior_state(job)
    else:
        leave_powered_off(job)


@operation(
    "server.rebuild_on_volume.v1",
    LIFECYCLE,
    during="rebuilding",
    failed="error",
    undo=_undo_rebuild_on_volume,
)
def rebuild_on_volume_operation(job: ServerJob) -> None:
    """Writing the volume cannot be undone, so it comes as late as it can."""
    shut_down(job)
    prepare_guest(job, NEXT)
    reimage(job)
    await_reimage(job)
    promote_guest(job, NEXT)
    finish(job, "stopped" if was_stopped(job) else "active")


@step
def was_stopped(job: ServerJob) -> bool:
    return job.current().state == "stopped"
