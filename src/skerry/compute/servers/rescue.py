"""Rescuing a server, which boots another image with the server's disks attached, and unrescuing."""

from msgspec import field, structs

from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.hardware import disks
from skerry.compute.hardware.disks import CDROM
from skerry.compute.hardware.root_disk import root_disk_from_image
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.password import generate_password
from skerry.compute.servers.rebuild import add_guest_on_same_host, with_image
from skerry.compute.servers.shutdown import PowerOff, shut_down, wants_hard_shutdown
from skerry.compute.servers.steps import finish, prepare_guest, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import RESCUE, config_of
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.core.operations import operation
from skerry.image.images.lookup import require_visible_to_owner


class Rescue(PowerOff, kw_only=True):
    admin_password: Text | None = field(name="adminPass", default=None)
    rescue_image_ref: str | None = None


def rescue_server(ctx: ComputeContext, server_id: str, body: Rescue) -> str:
    """Admit a rescue, and return the rescue guest's password. The default image is the server's."""
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, rescue_server_operation, server_id)
    require_visible_to_owner(ctx, server, id_from_reference(body.rescue_image_ref or ""))
    if not (image_ref := body.rescue_image_ref or server.image_properties.get("image_id")):
        raise Invalid(f"Server {server.id} came from no image, so it needs a 'rescue_image_ref'.")
    root = root_disk_from_image(ctx, image_ref, server.ram, 0)
    bare = structs.replace(
        server, disk=root.size_gib, ephemeral=0, swap=0, local_mappings=root.local_mappings()
    )
    rescued = [each for each in disks.local(server).values() if each.name != CDROM]
    config = config_of(with_image(ctx, bare, root, rescued))
    password = body.admin_password or generate_password()
    add_guest_on_same_host(ctx, server, RESCUE, password, source_id=root.image_id, **config)
    start_action(ctx, rescue_server_operation, server, "rescue", hard=hard)
    return password


@operation(
    "server.rescue.v1", LIFECYCLE, during="rescuing", failed="error", undo=restore_prior_state
)
def rescue_server_operation(job: ServerJob) -> None:
    shut_down(job)
    prepare_guest(job, RESCUE)
    finish(job, "rescued")


def unrescue_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, unrescue_server_operation, server_id)
    start_action(ctx, unrescue_server_operation, server, "unrescue")


@operation(
    "server.unrescue.v1", LIFECYCLE, during="unrescuing", failed="error", undo=restore_prior_state
)
def unrescue_server_operation(job: ServerJob) -> None:
    shut_down(job)
    finish(job, "active")
