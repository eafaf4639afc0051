"""Updating a server's name, access addresses and disk config."""

import ipaddress
from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.core import events
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Name, Text, given
from skerry.network import sync

DiskConfig = Literal["AUTO", "MANUAL"]


class ServerDetails(Struct, kw_only=True):
    """The fields that a create, an update and a rebuild may all set."""

    name: Name | UnsetType = UNSET
    access_ipv4: Text | UnsetType = field(name="accessIPv4", default=UNSET)
    access_ipv6: Text | UnsetType = field(name="accessIPv6", default=UNSET)
    disk_config: DiskConfig | UnsetType = field(name="OS-DCF:diskConfig", default=UNSET)

    def changes(self) -> Json:
        """Check the fields that were given, and return them by the names of their columns."""
        found = {
            key: value for key, value in given(self).items() if key in ServerDetails.__annotations__
        }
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


def update_server(ctx: ComputeContext, server_id: str, details: ServerDetails) -> Server:
    server = ctx.owned(SERVERS, server_id)
    events.emit(ctx.tx, "server.update.end", server)
    sync.update_names_after_commit(ctx.service.network, ctx.tx)
    return SERVERS.update(ctx.tx, server, **details.changes())
