"""Snapshotting a server's root disk into an image (`createImage`).

A backup and a shelve make their images with the same steps.
"""

from contextlib import AbstractContextManager
from pathlib import Path

from skerry.compute.api_common import Body
from skerry.compute.drivers.protocol import Freeze, Power
from skerry.compute.guests.connections import root_disk_file
from skerry.compute.guests.lookup import get_guest
from skerry.compute.hardware import disks
from skerry.compute.hardware.disks import root_volume
from skerry.compute.hardware.properties import devices_of, is_true
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import require_ready
from skerry.compute.servers.metadata import Metadata, admit_metadata
from skerry.compute.servers.steps import current_action, finish, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import MAIN, SERVERS, Guest, Server
from skerry.core.errors import Invalid
from skerry.core.fields import Name
from skerry.core.operations import operation, step
from skerry.image.images.attributes import NewImage, inheritable, is_property
from skerry.image.images.capture import capture_image
from skerry.image.images.create import create_image
from skerry.image.images.delete import delete_captured_image
from skerry.image.tables import Image
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.volumes.upload import SOURCE_IMAGE_KEYS, require_uploadable

# These properties describe the server's own image or volume, so its snapshot does not inherit them.
_NOT_INHERITED = frozenset(
    [
        *SOURCE_IMAGE_KEYS,
        "image_type",
        "backup_type",
        "instance_uuid",
        "user_id",
        "base_image_ref",
    ]
)


class Snapshot(Body, kw_only=True):
    name: Name
    metadata: Metadata = {}


def snapshot_server(ctx: ComputeContext, server_id: str, body: Snapshot) -> Image:
    """Admit a snapshot. A locked server may be snapshotted too."""
    server = require_ready(ctx, snapshot_server_operation, ctx.owned(SERVERS, server_id))
    image = create_queued_image(ctx, server, body.name, body.metadata)
    start_action(ctx, snapshot_server_operation, server, "createImage", image_id=image.id)
    return image


def create_queued_image(
    ctx: ComputeContext, server: Server, name: str, metadata: dict[str, str], kind: str = "snapshot"
) -> Image:
    """Create an empty image in the server's project, which the `capture` step will fill."""
    admit_metadata(ctx, server, metadata)
    for key in metadata:
        if not is_property(key):
            raise Invalid(f"'{key}' is an attribute of images, and cannot be in 'metadata'.")
    if not server.image_id:
        require_uploadable(root_volume(ctx.tx, server.id))
    inherited = server.image_properties
    origin = {
        # As in Nova, a snapshot's request may call it something else.
        "image_type": metadata.get("image_type", kind) if kind == "snapshot" else kind,
        "instance_uuid": server.id,
        "user_id": ctx.caller.user_id,
        "base_image_ref": inherited.get("image_id", ""),
    }
    min_ram = inherited.get("min_ram", "")
    new = NewImage(
        name=name,
        owner=server.project_id,
        visibility="private",
        container_format="bare",
        min_disk=server.disk,
        min_ram=int(min_ram) if min_ram.isdecimal() else 0,
    )
    kept = {key: value for key, value in inherited.items() if key not in _NOT_INHERITED}
    return create_image(ctx.on(ctx.service.images), new, inheritable(kept) | metadata | origin)


def undo_capture(job: ServerJob) -> None:
    drop_image(job)
    restore_prior_state(job)


@operation(
    "server.snapshot.v1", LIFECYCLE, during="image_snapshot", failed="error", undo=undo_capture
)
def snapshot_server_operation(job: ServerJob) -> None:
    capture(job)
    finish(job)


@step
def capture(job: ServerJob) -> None:
    """Write the server's root disk into the image that its action names."""
    service = job.service

    def write(target: Path) -> str:
        with job.read() as (tx, _):
            guest = get_guest(tx, job.id, MAIN)
        hypervisor = service.hypervisor(guest.host)
        with _without_other_writers(job, guest):
            if hypervisor.power(guest.id) is Power.RUNNING:
                return hypervisor.export_live(
                    guest.id, disks.ROOT_SLOT, target, _freeze_policy(guest)
                )
            with root_disk_file(service, guest) as root:
                return hypervisor.files.export(root, target)

    if image_id := current_action(job).image_id:
        capture_image(service.images, image_id, write)


@step
def drop_image(job: ServerJob) -> None:
    """Delete the operation's image, unless the server has left its host and has no other copy."""
    image_id = current_action(job).image_id
    with job.write() as (tx, server):
        if image_id and server.host:
            delete_captured_image(job.service.images, tx, image_id, server.id)
            if server.shelved_image_id == image_id:
                SERVERS.update(tx, server, shelved_image_id=None, shelved_at=None)


def _without_other_writers(job: ServerJob, guest: Guest) -> AbstractContextManager[None]:
    """Pause the other users of a multiattach root volume, whose writes the mirror would miss."""
    with job.read() as (tx, _):
        ids = [] if guest.image_id else [root_volume(tx, job.id).id]
    return quiesce_volumes(job.service.volumes, ids, except_server=job.id)


def _freeze_policy(guest: Guest) -> Freeze:
    if is_true(guest.hardware_properties, "os_require_quiesce"):
        return Freeze.REQUIRED
    return Freeze.IF_POSSIBLE if devices_of(guest).guest_agent else Freeze.NEVER
