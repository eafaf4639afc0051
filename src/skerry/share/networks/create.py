"""Creating a share network, and adding a subnet to one."""

from datetime import date, datetime, time
from typing import Annotated, Literal

from msgspec import Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound, as_invalid
from skerry.core.fields import Count, Flag, Text, boolean
from skerry.http.microversions import versioned
from skerry.placement.scheduler import require_zone
from skerry.share import microversions as mv
from skerry.share.metadata import Metadata
from skerry.share.networks.lookup import get_usable_network, require_both_neutron_ids
from skerry.share.servers.add_subnet import add_subnet, require_can_gain
from skerry.share.service import ShareService
from skerry.share.tables import (
    NETWORKS,
    SUBNETS,
    ShareNetwork,
    ShareServer,
    ShareSubnet,
    servers_on,
)


class SubnetFields(Struct, kw_only=True):
    neutron_net_id: Text | None = None
    neutron_subnet_id: Text | None = None
    availability_zone: Annotated[str | None, versioned(since=mv.SUBNETS, ignored=True)] = None
    # Manila keeps these as given, until a server is built.
    network_type: Text | None = None
    segmentation_id: Count | None = None
    cidr: Text | None = None
    ip_version: Literal[4, 6] | None = None


class NewSubnet(SubnetFields, kw_only=True):
    metadata: Annotated[Metadata | None, versioned(since=mv.SUBNET_METADATA, ignored=True)] = None


class SubnetCheck(SubnetFields, kw_only=True):
    reset_operation: Flag = False


class NewNetwork(SubnetFields, kw_only=True):
    name: Text | None = None
    description: Text | None = None
    created_at: date | None = None  # Manila lets a client choose this.


def create_network(ctx: Context[ShareService], new: NewNetwork) -> ShareNetwork:
    network = ShareNetwork(
        project_id=ctx.caller.project_id, name=new.name, description=new.description
    )
    ctx.service.quota.admit(ctx.tx, NETWORKS.charges(network))
    network = NETWORKS.insert(ctx.tx, network)
    if new.created_at:
        network = NETWORKS.update(
            ctx.tx, network, created_at=datetime.combine(new.created_at, time())
        )
    SUBNETS.insert(ctx.tx, _subnet_row(ctx, network.id, new))
    events.emit(ctx.tx, "share.network.create.end", network)
    return network


def create_subnet(
    ctx: Context[ShareService], network_id: str, new: NewSubnet, *, allow_several: bool = True
) -> ShareSubnet:
    """Add a subnet. The servers that are on the other subnets of its zone are put on it too."""
    subnet = structs.replace(_subnet_row(ctx, network_id, new), metadata=new.metadata or {})
    if _others_in_zone(ctx, subnet) and not allow_several:
        which = f"a subnet in {subnet.zone}" if subnet.zone else "a default subnet"
        raise Conflict(f"Share network {network_id} already has {which}.")
    servers = _servers_to_extend(ctx, subnet)
    SUBNETS.insert(ctx.tx, subnet)
    with as_invalid():
        for server in servers:
            add_subnet(ctx.service, ctx.tx, server, subnet)
    return SUBNETS.get(ctx.tx, subnet.id)


def check_subnet(
    ctx: Context[ShareService], network_id: str, new: SubnetCheck
) -> dict[str, str | None]:
    """Return why each back end cannot put its servers on a subnet, or None if it can."""
    boolean(new.reset_operation, "reset_operation")  # No result is kept, so each check is afresh.
    subnet = _subnet_row(ctx, network_id, new)
    reasons: dict[str, str | None] = {}
    for server in _servers_to_extend(ctx, subnet):
        reasons.setdefault(server.backend, None)
        try:
            require_can_gain(ctx.service, ctx.tx, server, subnet)
        except (Invalid, NotFound) as error:
            reasons[server.backend] = str(error)
    return reasons


def _others_in_zone(ctx: Context[ShareService], new: ShareSubnet) -> list[ShareSubnet]:
    return SUBNETS.all(ctx.tx, share_network_id=new.share_network_id, zone=new.zone, leaving=False)


def _servers_to_extend(ctx: Context[ShareService], new: ShareSubnet) -> list[ShareServer]:
    """Return the servers that a new subnet is for. Refuse unless they are at rest."""
    found = (server for each in _others_in_zone(ctx, new) for server in servers_on(ctx.tx, each))
    servers = {each.id: each for each in found if each.is_built or "error" not in each.status}
    for server in servers.values():
        if server.status != "active":
            raise Invalid(
                f"Share network {new.share_network_id} cannot gain this subnet while its share "
                f"server {server.id} is {server.status}. It must be active."
            )
        ctx.service.backend(server.backend).usable()
    return list(servers.values())


def _subnet_row(ctx: Context[ShareService], network_id: str, new: SubnetFields) -> ShareSubnet:
    network, zone = get_usable_network(ctx, network_id), new.availability_zone or None
    require_both_neutron_ids(new.neutron_net_id, new.neutron_subnet_id)
    if zone:
        require_zone(zone, ctx.service.pools.zones)
    return ShareSubnet(
        project_id=network.project_id,
        share_network_id=network.id,
        zone=zone,
        neutron_net_id=new.neutron_net_id,
        neutron_subnet_id=new.neutron_subnet_id,
        network_type=new.network_type,
        segmentation_id=new.segmentation_id,
        cidr=new.cidr,
        ip_version=new.ip_version,
    )
