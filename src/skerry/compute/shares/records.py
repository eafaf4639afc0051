"""Attaching a share to a stopped server, and detaching it."""

from typing import Annotated

from msgspec import Meta

from skerry.compute.api_common import Body
from skerry.compute.drivers.protocol import MAX_SHARES
from skerry.compute.guests.lookup import get_guest
from skerry.compute.guests.shares import local_instance, release_share
from skerry.compute.hardware.properties import DISK_BRIDGE
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_host, require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import GUESTS, MAIN, SERVERS, SHARE_ATTACHMENTS, Server, ShareAttachment
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, NotFound, WrongStatus
from skerry.share.locks.records import place_lock
from skerry.share.tables import LOCKS, SHARES


class NewShareAttachment(Body):
    share_id: str
    tag: Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]{1,36}\Z")] | None = None


def attach_share(ctx: ComputeContext, server_id: str, new: NewShareAttachment) -> ShareAttachment:
    service, tx, server = ctx.service, ctx.tx, get_unlocked_server(ctx, server_id)
    with ctx.as_owner(server) as owner:
        share = owner.owned(SHARES, new.share_id)
    require_state(server, "stopped")
    if not (host := service.hosts[require_host(server)]).features.virtiofs:
        raise Forbidden("The server's host cannot attach shares, because it lacks virtiofsd.")
    if share.status != "available":
        raise WrongStatus(f"Share {share.id} is {share.status}, and must be available.")
    local_instance(service, tx, share, host.node)
    tag, attached = new.tag or share.id, SHARE_ATTACHMENTS.all(tx, server_id=server.id)
    if any(share.id == each.share_id or tag == each.tag for each in attached):
        raise Conflict(f"Server {server.id} already has share {share.id}, or the tag {tag}.")
    if len(attached) >= MAX_SHARES:
        raise Conflict(f"A server can have no more than {MAX_SHARES} shares.")
    lock = place_lock(ctx.on(service.shares), share, "delete", f"Attached to server {server.id}")
    LOCKS.update(tx, lock, context="service")
    _provide_bridge(tx, server)
    record_completed_action(tx, ctx.caller, server, "attach_share")
    attachment = ShareAttachment(
        project_id=server.project_id,
        server_id=server.id,
        share_id=share.id,
        tag=tag,
        lock_id=lock.id,
    )
    return SHARE_ATTACHMENTS.insert(tx, attachment)


def get_share_attachment(tx: Transaction, server: Server, share_id: str) -> ShareAttachment:
    if (found := SHARE_ATTACHMENTS.first(tx, server_id=server.id, share_id=share_id)) is None:
        raise NotFound(f"Share {share_id} is not attached to server {server.id}.")
    return found


def detach_share(ctx: ComputeContext, server_id: str, share_id: str) -> None:
    """Refuse while the guest may have the share open, as one in error may."""
    server = get_unlocked_server(ctx, server_id)
    attachment = get_share_attachment(ctx.tx, server, share_id)
    require_state(server, "stopped")
    record_completed_action(ctx.tx, ctx.caller, server, "detach_share")
    release_share(ctx.tx, attachment)


def _provide_bridge(tx: Transaction, server: Server) -> None:
    """Give an older server the bus that shares are on. Its guest is off, and so can change."""
    properties = server.hardware_properties | {DISK_BRIDGE: "true"}
    SERVERS.update(tx, server, hardware_properties=properties)
    GUESTS.update(tx, get_guest(tx, server.id, MAIN), hardware_properties=properties)
