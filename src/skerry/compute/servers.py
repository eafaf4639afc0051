"""A server's own record: its details, its metadata, its lock, its console and its end."""

import ipaddress
import secrets
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from skerry.compute import actions, guests, history, operations
from skerry.compute.actions import ComputeContext
from skerry.compute.drivers.protocol import Power
from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.tables import MAIN, PREVIOUS, RESCUE, SERVERS, Server
from skerry.core import events
from skerry.core.errors import Invalid, WrongStatus
from skerry.core.fields import Json, Name, Text, given
from skerry.network import wiring

Metadata = dict[Name, Text]  # The quota limits how many.
DiskConfig = Literal["AUTO", "MANUAL"]


class Details(Struct, kw_only=True):
    """What a create, an update and a rebuild may all set."""

    name: Name | UnsetType = UNSET
    access_ipv4: Text | UnsetType = field(name="accessIPv4", default=UNSET)
    access_ipv6: Text | UnsetType = field(name="accessIPv6", default=UNSET)
    disk_config: DiskConfig | UnsetType = field(name="OS-DCF:diskConfig", default=UNSET)

    def changes(self) -> Json:
        found = {key: value for key, value in given(self).items() if key in Details.__annotations__}
        if "name" in found and (found["name"] != found["name"].strip() or "\n" in found["name"]):
            raise Invalid("A server's name must be one line, with no space at either end.")
        for key, kind in (
            ("access_ipv4", ipaddress.IPv4Address),
            ("access_ipv6", ipaddress.IPv6Address),
        ):
            try:
                found |= {key: str(kind(found[key]))} if found.get(key) else {}
            except ValueError:
                raise Invalid(f"'{found[key]}' is not an IP{key[-2:]} address.") from None
        return found


def new_password() -> str:
    return secrets.token_urlsafe(9)


def update(ctx: ComputeContext, server_id: str, details: Details) -> Server:
    server = ctx.owned(SERVERS, server_id)
    events.emit(ctx.tx, "server.update.end", server)
    wiring.follow_names(ctx.service.network, ctx.tx)
    return SERVERS.update(ctx.tx, server, **details.changes())


def set_metadata(ctx: ComputeContext, server_id: str, metadata: dict[str, str]) -> dict[str, str]:
    server = actions.unlocked(ctx, server_id)
    actions.require_state(server, "active paused suspended stopped")

    if len(metadata) >= len(server.metadata):  # A server that is over a new limit may shed some.
        admit_metadata(ctx, server, metadata)
    events.emit(ctx.tx, "server.update.end", server)
    return SERVERS.update(ctx.tx, server, metadata=metadata).metadata


def admit_metadata(ctx: ComputeContext, server: Server, metadata: dict[str, str]) -> None:
    quota = ctx.service.quota
    quota.admit_count(ctx.tx, server.project_id, server.user_id, metadata_items=len(metadata))


def lock(ctx: ComputeContext, server_id: str) -> None:
    server = ctx.owned(SERVERS, server_id)
    locked_by = "owner" if ctx.caller.project_id == server.project_id else "admin"
    if server.locked_by not in (locked_by, "admin"):
        history.note_action(ctx.tx, ctx.caller, server, "lock")
        SERVERS.update(ctx.tx, server, locked_by=locked_by)


def unlock(ctx: ComputeContext, server_id: str) -> None:
    server = ctx.owned(SERVERS, server_id)
    if server.locked_by == "admin":
        ctx.caller.require_admin("undo an administrator's lock")
    if server.locked_by:
        history.note_action(ctx.tx, ctx.caller, server, "unlock")
        SERVERS.update(ctx.tx, server, locked_by=None)


def delete(ctx: ComputeContext, server_id: str) -> None:
    server = actions.unlocked(ctx, server_id)
    if server.status != "deleting":
        actions.begin(ctx, operations.delete, server, "delete")


def restore(ctx: ComputeContext, server_id: str) -> None:
    """A delete here is final, as in a Nova that reclaims at once, so no server qualifies."""
    actions.require_state(actions.unlocked(ctx, server_id), "soft-deleted")


def reset_state(ctx: ComputeContext, server_id: str, state: str) -> None:
    """Clearing an error gives the state that the guests are really in."""
    server = ctx.owned(SERVERS, server_id)
    status = "error" if state == "error" else _true_state(ctx, server)
    history.cut_short(ctx.tx, server, forcing=False)
    if server.status == "building":
        server = guests.end_build(ctx.tx, server)
    server = LIFECYCLE.reset(ctx.tx, server, status)
    SERVERS.update(ctx.tx, server, runs=status in ("active", "rescued", "resized"), fault=None)


def refresh_network(ctx: ComputeContext, server_id: str) -> None:
    """Nova's `injectNetworkInfo`. DHCP always answers from the ports, so it only has to check."""
    actions.require_host(actions.unlocked(ctx, server_id))


def console_output(ctx: ComputeContext, server_id: str, lines: int | None) -> str:
    server = ctx.owned(SERVERS, server_id)
    guest = guests.in_use(ctx.tx, server.id)
    if guest is None:
        raise WrongStatus(f"Server {server.id} is on no host, so it has no console.")
    hypervisor = ctx.service.hypervisor(guest.host)
    output = ctx.outside(lambda: hypervisor.console(guest.id)).decode(errors="replace")
    if lines is None or lines < 0:
        return output
    return "\n".join(output.split("\n")[-lines:] if lines else ())


def _true_state(ctx: ComputeContext, server: Server) -> str:
    if server.host is None and server.shelved_at:
        return "shelved_offloaded"
    actions.require_host(server)
    known = guests.of(ctx.tx, server.id)
    asked = ctx.outside(
        lambda: {guest.id: ctx.service.hypervisor(guest.host).power(guest.id) for guest in known}
    )
    powers = {guest.role: asked.get(guest.id) for guest in known}
    if powers.get(RESCUE) is Power.RUNNING:
        return "rescued"
    if set(powers) - {MAIN, PREVIOUS}:
        raise WrongStatus(f"Server {server.id} is between two guests. A hard reboot settles that.")
    if powers[MAIN] is Power.RUNNING:
        return "resized" if PREVIOUS in powers else "active"
    if (power := powers[MAIN]) in (Power.PAUSED, Power.SUSPENDED):
        return power.value
    return "stopped"
