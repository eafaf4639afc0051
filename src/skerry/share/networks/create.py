"""Creating a share network, and adding a subnet to one."""

from datetime import date, datetime, time
from typing import Annotated, Literal

from msgspec import Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict
from skerry.core.fields import Count, Text
from skerry.http.microversions import versioned
from skerry.placement.scheduler import require_zone
from skerry.share import microversions as mv
from skerry.share.networks.lookup import get_usable_network, require_both_neutron_ids
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SUBNETS, ShareNetwork, ShareSubnet


class NewSubnet(Struct, kw_only=True):
    neutron_net_id: Text | None = None
    neutron_subnet_id: Text | None = None
    availability_zone: Annotated[str | None, versioned(since=mv.SUBNETS, ignored=True)] = None
    # Manila keeps these as given, until a server is built.
    network_type: Text | None = None
    segmentation_id: Count | None = None
    cidr: Text | None = None
    ip_version: Literal[4, 6] | None = None


class NewNetwork(NewSubnet, kw_only=True):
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
    create_subnet(ctx, network.id, new)
    events.emit(ctx.tx, "share.network.create.end", network)
    return network


def create_subnet(ctx: Context[ShareService], network_id: str, new: NewSubnet) -> ShareSubnet:
    network, zone = get_usable_network(ctx, network_id), new.availability_zone or None
    require_both_neutron_ids(new.neutron_net_id, new.neutron_subnet_id)
    if zone:
        require_zone(zone, ctx.service.pools.zones)
    if SUBNETS.first(ctx.tx, share_network_id=network.id, zone=zone, leaving=False):
        which = f"a subnet in {zone}" if zone else "a default subnet"
        raise Conflict(f"Share network {network.id} already has {which}.")
    subnet = ShareSubnet(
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
    return SUBNETS.insert(ctx.tx, subnet)
