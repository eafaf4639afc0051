"""Updating a server's names, description, access addresses, disk config and pinned zone."""

import ipaddress
import re
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.tables import SERVERS, Server
from skerry.core import events
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Json, Name, Text, given
from skerry.http.microversions import Version, versioned
from skerry.network import sync

DiskConfig = Literal["AUTO", "MANUAL"]
HostName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,255}\Z")]

_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{0,61}[A-Za-z0-9]")


class ServerDetails(Body, kw_only=True):
    """The fields that a create, an update and a rebuild may all set."""

    name: Name | UnsetType = UNSET
    access_ipv4: Text | UnsetType = field(name="accessIPv4", default=UNSET)
    access_ipv6: Text | UnsetType = field(name="accessIPv6", default=UNSET)
    disk_config: DiskConfig | UnsetType = field(name="OS-DCF:diskConfig", default=UNSET)
    description: Annotated[Text | UnsetType | None, versioned(since=mv.SERVER_DESCRIPTION)] = UNSET
    hostname: Annotated[HostName | UnsetType, versioned(since=mv.HOSTNAME)] = UNSET

    def changes(self, version: Version) -> Json:
        """Check the fields that were given, and return them by the names of their columns."""
        found = {
            key: value for key, value in given(self).items() if key in ServerDetails.__annotations__
        }
        if "name" in found and (found["name"] != found["name"].strip() or "\n" in found["name"]):
            raise Invalid("A server's name must be one line, with no space at either end.")
        may_be_full = version >= mv.FQDN_HOSTNAME
        if self.hostname is not UNSET and not (may_be_full or _LABEL.fullmatch(self.hostname)):
            raise Invalid(
                f"Before API version {mv.FQDN_HOSTNAME}, a 'hostname' has 2 to 63 letters, digits "
                "and hyphens, with no hyphen at either end."
            )
        for key, kind in (
            ("access_ipv4", ipaddress.IPv4Address),
            ("access_ipv6", ipaddress.IPv6Address),
        ):
            try:
                found |= {key: str(kind(found[key]))} if found.get(key) else {}
            except ValueError:
                raise Invalid(f"'{found[key]}' is not an IP{key[-2:]} address.") from None
        return found


class ServerChanges(ServerDetails, kw_only=True):
    pinned_availability_zone: Annotated[
        Name | UnsetType | None, versioned(since=mv.UPDATE_PINNED_ZONE)
    ] = UNSET


def update_server(call: ComputeCall, server_id: str, body: ServerChanges) -> Server:
    server, changes = call.owned(SERVERS, server_id), body.changes(call.version)
    if (zone := body.pinned_availability_zone) is not UNSET:
        changes |= _pinning(server, zone)
    events.emit(call.tx, "server.update.end", server)
    sync.update_names_after_commit(call.service.network, call.tx)
    return SERVERS.update(call.tx, server, **changes)


def _pinning(server: Server, zone: str | None) -> Json:
    """Return the changes that pin a server to the zone that it is in, or unpin it."""
    if zone and zone != server.asked_zone:
        if server.asked_zone:
            raise Conflict(f"Server {server.id} is pinned to {server.asked_zone}. Unpin it first.")
        if zone != server.zone:
            raise Conflict(f"Server {server.id} is not in {zone}, so it cannot be pinned to it.")
        if server.operation_id or server.status == "resized":  # It may yet end up in another zone.
            raise Conflict(f"Server {server.id} is {server.status}, so it cannot be pinned now.")
    return {"asked_zone": zone, "zone": server.zone if server.host else zone}
